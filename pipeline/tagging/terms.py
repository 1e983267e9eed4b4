"""A study's own terms, such as drugs or products, which a tagger made for news misses."""

from collections.abc import Iterator
from functools import lru_cache

from pipeline.entities import TERM_TYPE, Entity
from pipeline.languages import Language
from pipeline.tokens import PhraseTable, Tokens, keys_of


def find_terms(text: Tokens, terms: tuple[str, ...]) -> Iterator[Entity]:
    """Whole words, in any letter case, and with a plural s."""
    table = _table(terms, text.language)
    for index in range(len(text)):
        if found := table.starting(text, index):
            start, end = text.offsets(found[0])
            yield Entity(text.text[start:end], start, end, TERM_TYPE)


@lru_cache(maxsize=4)
def _table(terms: tuple[str, ...], language: Language) -> PhraseTable[None]:
    worded = [term.strip() for term in terms if keys_of(term, language)]
    plurals = [f"{term}s" for term in worded if len(term) > 3 and term[-1].isalpha()]
    return PhraseTable(dict.fromkeys(worded + plurals), language)
