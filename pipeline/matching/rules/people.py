"""Titled and shortened names of people. None of these rules supplies a name that the source lacks."""

from collections.abc import Iterator, Sequence

from pipeline.matching.lexicon import is_common_word, is_short_for, without_accents
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.tables import read_meanings, read_words
from pipeline.tokens import Gap, Span, Token

_MOST_NAMES = 6
_PARTICLES = frozenset(
    {
        "al",
        "el",
        "bin",
        "ibn",
        "da",
        "de",
        "del",
        "der",
        "den",
        "di",
        "du",
        "la",
        "le",
        "van",
        "von",
    }
)


def title(source: Passage, mention: Mention) -> Iterator[Span]:
    name = untitled(mention)
    if len(name) == len(mention.words):
        return
    places = list(find_phrase(source, name, without_accents))
    # Ms Holm is not the person whom the source only ever calls Mr Holm.
    ours = _gender(mention.keys[0])
    theirs = {_gender(_title_before(source, span)) for span in places} - {""}
    if not ours or not theirs or ours in theirs:
        yield from places


def short_name(source: Passage, mention: Mention) -> Iterator[Span]:
    *given, surname = untitled(mention)
    if not given or not mention.may_be_person:
        return
    wanted = _single_names(given)
    for place in find_phrase(source, [surname], without_accents):
        for first in _starts_of_name(source, place.first):
            full = _single_names(source.within(Span(first, place.first)))
            if _shortens(wanted, full):
                yield Span(first, place.end)
                break


def split_name(source: Passage, mention: Mention) -> Iterator[Span]:
    name = untitled(mention)
    if len(name) != 2 or not mention.may_be_person or not source.is_cased:
        return
    firsts, surnames = (list(find_phrase(source, [word], without_accents)) for word in name)
    surname_at = {span.first for span in surnames}
    for span in firsts:
        after = span.end
        if source.continuing(after) == "and" and after + 2 in surname_at:  # Ilse and Tomas Holm.
            if source.is_name_word(after + 1) and source.continuing(after + 2):
                yield Span(span.first, after + 3)
        elif _stands_alone(source, span) and span.first - 1 in surname_at:  # Holm, Ilse.
            if source[span.first].gap is Gap.COMMA and _stands_alone(source, _one(span.first - 1)):
                yield Span(span.first - 1, after)
    # "Ilse" here and "Ms Holm" there, if neither is ever part of another name.
    is_titled = any(_title_before(source, span) for span in surnames)
    if firsts and is_titled and all(_stands_alone(source, span) for span in (*firsts, *surnames)):
        if not any(_title_before(source, span) for span in firsts) and _is_distinct(name[0]):
            yield from surnames


def untitled(mention: Mention) -> list[Token]:
    """The name without Mr, President or Jr. General Motors and King Street keep theirs."""
    words = list(mention.words)
    while len(words) > 1 and _is_title(words[0].key):
        del words[0]
    if len(words) == len(mention.words) or mention.is_typed_person:
        return words
    is_honorific = mention.keys[0] in read_words("honorifics")
    is_name = mention.may_be_person and not is_common_word(words[-1].key)
    return words if is_honorific or is_name else mention.words


def _is_title(key: str) -> bool:
    return key in read_words("honorifics") or key in read_words("titles")


def _gender(key: str) -> str:
    return read_meanings("gendered_titles").get(key, "")


def _title_before(source: Passage, span: Span) -> str:
    before = source.preceding(span.first)
    return before if _is_title(before) else ""


def _one(index: int) -> Span:
    return Span(index, index + 1)


def _stands_alone(source: Passage, span: Span) -> bool:
    has_first_name = source.name_began_before(span) and not _title_before(source, span)
    return not has_first_name and not source.name_goes_on(span)


def _is_distinct(word: Token) -> bool:
    return len(word.key) > 2 and not is_common_word(word.key)


def _starts_of_name(source: Passage, surname: int) -> Iterator[int]:
    """The places, nearest first, at which the given names before a surname might start."""
    for first in range(surname - 1, max(surname - _MOST_NAMES, -1), -1):
        token = source[first]
        if not source.preceding(first + 1) or _is_title(token.key):
            return
        if source.is_cased:
            is_name = token.is_capitalised and (source.is_name_word(first) or token.key == "will")
        else:
            is_name = len(token.key) == 1 or not is_common_word(token.key) or first < surname - 1
        if not (is_name or token.key in _PARTICLES):
            return
        yield first


def _single_names(words: Sequence[Token]) -> list[str]:
    """The keys, with a run of initials such as J.K. taken apart."""
    names: list[str] = []
    for word in words:
        is_initials = "." in word.text or (word.text.isupper() and len(word.key) <= 2)
        names += word.key if is_initials else [without_accents(word.key)]
    return names


def _shortens(short: Sequence[str], full: Sequence[str]) -> bool:
    """The first names agree, and the other short names are among the full ones, in order."""
    rest = iter(full[1:])
    return _stands_for(short[0], full[0]) and all(
        any(_stands_for(name, candidate) for candidate in rest) for name in short[1:]
    )


def _stands_for(short: str, full: str) -> bool:
    return short in (full, full[0]) or is_short_for(short, full)
