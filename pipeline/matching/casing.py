"""Capitals for a summary that has none, since taggers and rules find names by them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pipeline.matching.known_names import known_names
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.mention import read_summary
from pipeline.matching.passage import Passage
from pipeline.sentences import split_sentences
from pipeline.tokens import Gap, Token, Tokens

_Context = tuple[str, str, str]
"""The word before, the word itself and the word after. A neighbour that is empty may be any."""


def restore_case(summary: str, source: Passage) -> str:
    """A copy of the same length with its names in capitals; or itself, if it needs none.

    A word is written as the source writes it. Where the source can't tell, a dictionary does.
    """
    text = read_summary(summary, source.language)
    is_shouted = summary.isupper() and len(text) > 3
    if not (is_shouted or _lacks_capitals(text, source)):
        return summary
    forms = [token.text.lower() for token in text]
    unseen = set(range(len(text)))
    for index, form in _from_source(text, source):
        forms[index] = form
        unseen.remove(index)
    _from_dictionary(text, forms, unseen)
    if not is_shouted and all(form == form.lower() for form in forms):
        return summary
    chars = list(summary)
    for token, form in zip(text, forms, strict=True):
        if len(form) == token.end - token.start:
            chars[token.start : token.end] = form
    for start, _ in split_sentences(summary.lower() if is_shouted else summary, text.language):
        chars[start] = chars[start].upper() if len(chars[start].upper()) == 1 else chars[start]
    return "".join(chars)


def is_written_as_name(text: Passage, key: str) -> bool:
    """Whether the text gives the word a capital where no sentence starts."""
    places = text.positions.get(key, ()) if text.is_cased else ()
    return any(text[n].is_capitalised and text[n].gap is not Gap.STOP for n in places)


def _lacks_capitals(text: Passage, source: Passage) -> bool:
    """It has none, or has them only where sentences start and not on the source's names."""
    if not any(token.is_capitalised for token in text):
        return True
    inner = [token for token in text if token.gap is not Gap.STOP]
    return not any(token.is_capitalised for token in inner) and any(
        is_written_as_name(source, token.key) and _is_only_a_name(text, token.key)
        for token in inner
    )


def _is_only_a_name(text: Tokens, key: str) -> bool:
    language = text.language
    is_word = language.is_common_word(key.partition("'")[0]) or key.endswith("n't")
    is_word |= key in language.words("name_particles")
    may_be_name = language.has_dictionary and len(key) > 1 and key[0].isalpha() and not is_word
    return may_be_name and (is_given_name(key) or not language.is_rare_word(key))


def _from_source(text: Passage, source: Passage) -> Iterator[tuple[int, str]]:
    written = source.derived(_forms_by_context) if source.is_cased else {}
    for index in range(len(text)):
        both, before, after, alone = (written.get(each) for each in _contexts(text, index))
        if forms := both or (before or Counter()) + (after or Counter()) or alone:
            yield index, forms.most_common(1)[0][0]


def _forms_by_context(source: Passage) -> dict[_Context, Counter[str]]:
    written: dict[_Context, Counter[str]] = defaultdict(Counter)
    for index, token in enumerate(source):
        # The capital of a word that opens a sentence says nothing, unless a name goes on from it.
        is_idle = token.gap is Gap.STOP and token.text.istitle()
        if not is_idle or (source.is_name_word(index) and source.is_name_word(index + 1)):
            for context in _contexts(source, index):
                written[context][token.text] += 1
    return dict(written)


def _contexts(text: Tokens, index: int) -> list[_Context]:
    before, key, after = text.preceding(index), text[index].key, text.continuing(index + 1)
    before, after = before or ".", after or "."
    return [(before, key, after), (before, key, ""), ("", key, after), ("", key, "")]


def _from_dictionary(text: Passage, forms: list[str], unseen: set[int]) -> None:
    language = text.language
    for index in sorted(unseen):
        key = text[index].key
        is_calendar = key in language.words("months", "weekdays") and text.is_in_quantity(index)
        is_unit = text.is_in_quantity(index) and not is_calendar
        if is_calendar and language.has("lower_case_dates"):
            continue
        if not is_unit and (is_calendar or _is_only_a_name(text, key)):
            forms[index] = forms[index].capitalize()
    for index in range(len(text)):
        if found := known_names(language).starting(text, index):
            span, known = found
            is_grammar = span.end - index == 1 and language.is_function_word(text[index].key)
            may_be_word = is_grammar and not text.follows(index, "definite_articles")
            if not (may_be_word or known.needs_town or unseen.isdisjoint(range(*span))):
                forms[index : span.end] = map(
                    _in_case_of, Tokens(known.name, language), forms[index : span.end]
                )
    # Bill and Brown are words too, but are names beside each other.
    for index in range(len(text) - 1):
        first, second = text[index].key, text.continuing(index + 1)
        is_surname = language.is_proper_name(second) or forms[index + 1][:1].isupper()
        is_title = first in language.words("honorifics")
        stay_lower = language.words("function_words", "irregular_verbs", "name_particles")
        is_grammar = first in stay_lower or second in stay_lower
        if second and is_surname and (is_title or is_given_name(first)) and not is_grammar:
            for part in unseen & {index, index + 1}:
                forms[part] = forms[part][0].upper() + forms[part][1:]


def _in_case_of(model: Token, form: str) -> str:
    if model.text.isupper():
        return form.upper()
    return form.capitalize() if model.is_capitalised else form
