"""Titled and shortened names of people. No rule supplies a name that the source lacks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pipeline.languages import Language
from pipeline.matching.known_names import is_known_place
from pipeline.matching.lexicon import (
    is_given_name,
    is_short_for,
    without_accents,
)
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules.organisations import is_a_town
from pipeline.tokens import Gap, Span, Token

_MOST_NAMES = 6
_ARABIC_ARTICLES = ("al", "el")
_SIBILANTS = ("s", "x", "z", "sh", "ch")


def title(source: Passage, mention: Mention) -> Iterator[Span]:
    name = untitled(mention)
    if len(name) == len(mention.words):
        return
    found = find_phrase(source, name, without_accents)
    places = [span for span in found if not _is_a_date_or_place(source, span)]
    # Ms Holm is not the person whom the source only ever calls Mr Holm.
    ours = _gender(mention.keys[0], source.language)
    theirs = {_gender(_title_before(source, span), source.language) for span in places} - {""}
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
    """Ilse Holm, from "Ilse and Tomas Holm" or "Holm, Ilse". Likewise North and South Korea."""
    name, openers = untitled(mention), source.language.words("name_openers")
    is_region = name[0].key in openers
    if len(name) != 2 or not (mention.may_be_person or is_region) or not source.is_cased:
        return
    firsts = list(find_phrase(source, name[:1], without_accents))
    if not firsts:
        return
    surnames = {span.first for span in find_phrase(source, name[1:], without_accents)}
    for span in firsts:
        first, end = span
        shares_surname = end + 2 in surnames and source.name_began_before(Span(end + 2, end + 3))
        is_parallel = is_region == (source[end + 1].key in openers)
        if shares_surname and is_parallel and source.continues_with(end, "and"):
            if not source.name_began_before(span) or _title_before(source, span):
                yield Span(first, end + 3)
        elif first - 1 in surnames and source[first].gap is Gap.COMMA:
            inverted = Span(first - 1, end)
            if not (source.name_began_before(inverted) or source.continuing(end)):
                yield inverted


def family(source: Passage, mention: Mention) -> Iterator[Span]:
    """The Obamas and Obama, each from the other. Only "the" makes a plural of a name."""
    name, *rest = untitled(mention)
    if rest or not name.is_capitalised or not mention.may_be_person:
        return
    if plural := _family_name(name.key, source.language):
        for span in find_phrase(source, [name._replace(key=plural)], without_accents):
            # The Browns and the Rangers may be teams, so a common word needs a title.
            is_surname = len(mention.words) > 1 or not source.language.is_common_word(name.key)
            if is_surname and source.follows(span.first, "definite_articles"):
                yield span
    for surname in (name.key[:-1], name.key[:-2]) if mention.follows_the else ():
        if _family_name(surname, source.language) == name.key:
            for span in find_phrase(source, [name._replace(key=surname)], without_accents):
                before = source.preceding(span.first)
                may_be_other = source.language.is_common_word(surname) or is_known_place(
                    source.within(span), source.language
                )
                if _is_title(before, source.language) or is_given_name(before) or not may_be_other:
                    yield span


def name_particle(source: Passage, mention: Mention) -> Iterator[Span]:
    """Al-Assad, el-Assad and Assad. With no hyphen it is a name, as in Al Gore."""
    name = untitled(mention)
    for position, (word, following) in enumerate(pairwise(name)):
        is_article = word.key in _ARABIC_ARTICLES and following.gap is Gap.HYPHEN
        if not is_article or source.language.is_common_word(following.key):
            continue
        before, after = name[:position], name[position + 1 :]
        for article in _ARABIC_ARTICLES:
            respelled = [*before, word._replace(key=article), *after]
            yield from find_phrase(source, respelled, without_accents)
        bare = [*before, following._replace(gap=word.gap), *after[1:]]
        yield from find_phrase(source, bare, without_accents)


def untitled(mention: Mention) -> list[Token]:
    """The name without Mr, President or MP. General Motors and King Street keep theirs."""
    words = list(mention.words)
    while len(words) > 1 and words[-1].key in mention.language.words("name_letters"):
        del words[-1]
    while len(words) > 1 and _is_title(words[0].key, mention.language):
        ending = " ".join(word.key for word in words[1:3])  # Secretary of State.
        del words[
            : 3 if len(words) > 3 and ending in mention.language.words("title_endings") else 1
        ]
    if mention.is_typed_person or mention.keys[0] in mention.language.words("honorifics"):
        return words
    is_name = mention.is_untyped or (len(words) > 1 and is_given_name(words[0].key))
    return words if is_name and _could_be_name(words[-1].key, mention.language) else mention.words


def _family_name(surname: str, language: Language) -> str:
    """Its plural, unless that is a surname in its own right, as Williams and Woods are."""
    plural = surname + ("es" if surname.endswith(_SIBILANTS) else "s")
    is_other_name = language.is_proper_name(plural) or is_given_name(plural)
    return "" if len(surname) < 3 or is_other_name else plural


def _is_title(key: str, language: Language) -> bool:
    return key in language.words("honorifics") or key in language.words("titles")


def _is_a_date_or_place(source: Passage, span: Span) -> bool:
    """Neither "in May" nor "in Jordan" is evidence for a person."""
    is_place = is_known_place(source.within(span), source.language) and is_a_town(source, span)
    return is_place or source.is_in_quantity(span.first)


def _gender(key: str, language: Language) -> str:
    return language.meanings("gendered_titles").get(key, "")


def _title_before(source: Passage, span: Span) -> str:
    before = source.preceding(span.first)
    return before if _is_title(before, source.language) else ""


def _could_be_name(key: str, language: Language) -> bool:
    return len(key) == 1 or is_given_name(key) or not language.is_common_word(key)


def _starts_of_name(source: Passage, surname: int, is_person: bool) -> Iterator[int]:
    """The places, nearest first, at which the given names before a surname might start."""
    for first in range(surname - 1, max(surname - _MOST_NAMES, -1), -1):
        token = source[first]
        if not source.preceding(first + 1) or _is_title(token.key, source.language):
            return
        is_particle = token.key in source.language.words("name_particles")
        if source.is_cased and not (token.is_capitalised or is_particle):
            return
        yield first
        # Only a name is passed over: Halden Marine Energy is not Halden Energy.
        if not (
            is_particle
            or _could_be_name(token.key, source.language)
            or (is_person and source.is_cased)
        ):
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
