"""Titled and shortened names of people. No rule supplies a name that the source lacks."""

from collections.abc import Iterator, Sequence

from pipeline.matching.lexicon import is_common_word, is_given_name, is_short_for, without_accents
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.tables import read_meanings, read_words
from pipeline.tokens import Gap, Span, Token

_MOST_NAMES = 6


def title(source: Passage, mention: Mention) -> Iterator[Span]:
    name = untitled(mention)
    if len(name) == len(mention.words):
        return
    found = find_phrase(source, name, without_accents)
    places = [span for span in found if not source.is_in_quantity(span.first)]  # Ms May, in May.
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
        for first in _starts_of_name(source, place.first, mention.is_typed_person):
            full = _single_names(source.within(Span(first, place.first)))
            if _shortens(wanted, full):
                yield Span(first, place.end)
                break


def split_name(source: Passage, mention: Mention) -> Iterator[Span]:
    """Ilse Holm, from "Ilse and Tomas Holm" or "Holm, Ilse"."""
    name = untitled(mention)
    if len(name) != 2 or not mention.may_be_person or not source.is_cased:
        return
    firsts = list(find_phrase(source, name[:1], without_accents))
    if not firsts:
        return
    surnames = {span.first for span in find_phrase(source, name[1:], without_accents)}
    for span in firsts:
        first, end = span
        shares_surname = end + 2 in surnames and source.name_began_before(Span(end + 2, end + 3))
        if shares_surname and source.continuing(end) == "and":
            if not source.name_began_before(span) or _title_before(source, span):
                yield Span(first, end + 3)
        elif first - 1 in surnames and source[first].gap is Gap.COMMA:
            inverted = Span(first - 1, end)
            if not (source.name_began_before(inverted) or source.continuing(end)):
                yield inverted


def untitled(mention: Mention) -> list[Token]:
    """The name without Mr or President. General Motors and King Street keep theirs."""
    words = list(mention.words)
    while len(words) > 1 and _is_title(words[0].key):
        del words[0]
    if mention.is_typed_person or mention.keys[0] in read_words("honorifics"):
        return words
    is_name = mention.is_untyped or (len(words) > 1 and is_given_name(words[0].key))
    return words if is_name and _could_be_name(words[-1].key) else mention.words


def _is_title(key: str) -> bool:
    return key in read_words("honorifics") or key in read_words("titles")


def _gender(key: str) -> str:
    return read_meanings("gendered_titles").get(key, "")


def _title_before(source: Passage, span: Span) -> str:
    before = source.preceding(span.first)
    return before if _is_title(before) else ""


def _could_be_name(key: str) -> bool:
    return len(key) == 1 or is_given_name(key) or not is_common_word(key)


def _starts_of_name(source: Passage, surname: int, is_person: bool) -> Iterator[int]:
    """The places, nearest first, at which the given names before a surname might start."""
    for first in range(surname - 1, max(surname - _MOST_NAMES, -1), -1):
        token = source[first]
        if not source.preceding(first + 1) or _is_title(token.key):
            return
        is_particle = token.key in read_words("name_particles")
        if source.is_cased and not (token.is_capitalised or is_particle):
            return
        yield first
        # Only a name is passed over: Halden Marine Energy is not Halden Energy.
        if not (is_particle or _could_be_name(token.key) or (is_person and source.is_cased)):
            return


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
