"""Other names of a country or a well-known body, and the words for a place's people."""

from collections.abc import Iterator
from functools import cache

from pipeline.matching.known_names import KnownName, known_names, known_words
from pipeline.matching.lexicon import is_given_name, standard_form
from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase, is_common_use
from pipeline.tables import read_words
from pipeline.tokens import Gap, Span, Token, Tokens


def known_acronym(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        short, full = (ours, theirs) if ours.is_acronym else (theirs, ours)
        is_spelled_out = " " in full.name and short.name[0] in full.name
        if short.is_acronym and is_spelled_out and not full.is_demonym:
            yield span


def alias(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        if not (ours.is_demonym or theirs.is_demonym):
            yield span


def demonym(source: Passage, mention: Mention) -> Iterator[Span]:
    for span, ours, theirs in _same_referent(source, mention):
        if ours.is_demonym or theirs.is_demonym:
            yield span
    yield from _regular_demonym(source, mention)


def _regular_demonym(source: Passage, mention: Mention) -> Iterator[Span]:
    """Cumbria and Cumbrian, for the places that no table lists."""
    *rest, last = mention.words
    place = last.key.removesuffix("s").removesuffix("n")
    if not place.endswith("ia") or mention.is_typed_person or is_given_name(place):
        return
    if place not in known_words():
        other = f"{place}n" if last.key == place else place
        yield from find_phrase(source, [*rest, last._replace(key=other)])


def _same_referent(
    source: Passage, mention: Mention
) -> Iterator[tuple[Span, KnownName, KnownName]]:
    """A known name may be the entity or a part of it: UN in UN Security Council."""
    alone = mention.alone
    skipped = len(alone) - len(mention.words)
    for part, ours in known_names_in(alone):
        if mention.is_typed_person and ours.is_place and is_given_name(alone[part.first].key):
            continue
        before, after = alone.within(Span(skipped, part.first)), list(alone)[part.end :]
        for found, theirs in known_names_in(source):
            if theirs.referent != ours.referent or _is_a_person(source, found):
                continue
            span = Span(found.first - len(before), found.end + len(after))
            is_beside = _stand_at(source, span.first, before) and _stand_at(
                source, found.end, after
            )
            if is_beside and all(token.gap is not Gap.STOP for token in source.within(span)[1:]):
                yield span, ours, theirs


def _stand_at(source: Tokens, first: int, words: list[Token]) -> bool:
    return all(
        standard_form(source[first + n].key) == standard_form(word.key)
        for n, word in enumerate(words)
    )


def _is_a_person(source: Passage, span: Span) -> bool:
    """Michael Jordan and Mr French are no evidence for a country."""
    before = source.preceding(span.first)
    if source.name_began_before(span) and (
        is_given_name(before) or before in read_words("honorifics")
    ):
        return not source[span.first].text.isupper()
    return is_given_name(source[span.first].key) and source.name_goes_on(span)


@cache
def _words_of(known: KnownName) -> list[Token]:
    return list(Tokens(known.name))


def known_names_in(text: Passage) -> list[tuple[Span, KnownName]]:
    return text.derived(_scan)


def _scan(text: Passage) -> list[tuple[Span, KnownName]]:
    """The longest name wins, so that South Sudan is not Sudan."""
    table, found, end = known_names(), [], 0
    for index, key in enumerate(text.keys):
        if index >= end and key in table.first_words and (hit := table.starting(text, index)):
            span, known = hit
            end = span.end
            if not is_common_use(text, span, _words_of(known)):
                found.append(hit)
    return found
