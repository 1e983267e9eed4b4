"""The same words with other accents, abbreviations or endings."""

from collections.abc import Iterator

from pipeline.entities import TERM_TYPE
from pipeline.matching.lexicon import is_given_name, without_accents
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.tokens import Span

_TRANSCRIBED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})


def accents(source: Passage, mention: Mention) -> Iterator[Span]:
    yield from find_phrase(source, mention.words, without_accents)
    if not (source.text.isascii() and mention.alone.text.isascii()):
        yield from find_phrase(source, mention.words, _transcribed)


def word_form(source: Passage, mention: Mention) -> Iterator[Span]:
    # The rules for values have had their say on a plain quantity, and they know more.
    if mention.other_words:
        yield from find_phrase(source, mention.words, source.standard_form)


def plural(source: Passage, mention: Mention) -> Iterator[Span]:
    if "s" in source.language.words("genitive_endings"):
        return  # The rule for inflection has had its say.
    *rest, last = mention.words
    singular = last.key.removesuffix("s")
    if len(singular) < (2 if last.text.endswith("s") and last.text[:2].isupper() else 3):
        return
    if (
        not rest
        and source.language.is_common_word(singular)
        and mention.type not in ("NORP", "MISC", TERM_TYPE)
    ):
        return  # The Giants are not in "Giant waves hit".
    # William is not Williams, nor is a year years.
    if mention.is_typed_person or is_given_name(singular) or not mention.other_words:
        return
    if (
        singular.isalpha()
        and not singular.endswith("s")
        and (last.is_capitalised or mention.type == TERM_TYPE)
    ):
        other = singular if singular != last.key else f"{singular}s"
        yield from find_phrase(source, [*rest, last._replace(key=other)])


def _transcribed(key: str) -> str:
    return without_accents(key.translate(_TRANSCRIBED))
