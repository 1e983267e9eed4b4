"""The same number, sum, date or time written another way; and bounds and roundings of one."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.quantities.values import Amount, Bound, Kind, Link, Quantity
from pipeline.tokens import Span

_UPWARD = (Bound.ABOVE, Bound.AT_LEAST)
_DOWNWARD = (Bound.BELOW, Bound.AT_MOST)
_NOUN_REACH = 3

Test = Callable[[Quantity, Quantity], bool]


def same_value(kind: Kind) -> Callable[[Passage, Mention], Iterator[Span]]:
    """The rule for an entity that is one quantity of this kind."""

    def find(source: Passage, mention: Mention) -> Iterator[Span]:
        # The likeliest reading chooses the rule.
        claims = [each[0] for each in mention.claims if len(each) == 1]
        if claims and claims[0].kind is kind:
            for claim in claims:
                yield from _stated(source, mention, claim, _is_same)

    return find


def several_values(source: Passage, mention: Mention) -> Iterator[Span]:
    for claims in mention.claims:
        if len(claims) < 2:
            continue
        if not mention.other_words:
            yield from _in_sequence(source, claims)
        # The ends of "3-1" or "2014-15" mean nothing apart.
        if any(claim.link is Link.DASH for claim in claims):
            continue
        if not any(claim.kind in (Kind.DATE, Kind.TIME) for claim in claims):
            yield from _side_by_side(source, claims, mention.other_words)
        else:
            places = [next(_stated(source, mention, claim, _is_same), None) for claim in claims]
            if all(places):
                yield from filter(None, places)


def bound(source: Passage, mention: Mention) -> Iterator[Span]:
    return _approximately(source, mention, (*_UPWARD, *_DOWNWARD, Bound.NEARLY))


def rounding(source: Passage, mention: Mention) -> Iterator[Span]:
    return _approximately(source, mention, (Bound.NONE, Bound.ABOUT))


def magnitude(source: Passage, mention: Mention) -> Iterator[Span]:
    """Most sources hold some number in the hundreds, so it must count the same things."""
    if not mention.counted or source.language.is_function_word(mention.counted):
        return
    for words, least, limit in source.language.rows("magnitudes"):
        if words.split() != mention.keys:
            continue
        for quantity in source.quantities:
            is_count = quantity.kind is Kind.NUMBER and quantity.bound not in _DOWNWARD
            end = quantity.span.end
            if is_count and mention.counted in (source.continuing(end), source.continuing(end + 1)):
                count = quantity.readings[0] if quantity.readings else None
                if isinstance(count, Amount) and int(least) <= count.value < int(limit):
                    yield quantity.span


def has_other_unit(source: Passage, span: Span, mention: Mention) -> bool:
    """The 500 of "500 mcg" is not that of "500 mg", though a tagger may leave the unit out."""
    claims = mention.in_context
    if len(claims) != 1 or claims[0].kind is not Kind.MEASURE or not claims[0].number:
        return False
    stated = source.quantity_at(span.first)
    if stated is None or stated.kind is not Kind.MEASURE or stated.number != claims[0].number:
        return False
    return not any(theirs.gives(ours) for theirs in stated.readings for ours in claims[0].readings)


def _stated(source: Passage, mention: Mention, claim: Quantity, test: Test) -> Iterator[Span]:
    other_words = mention.other_words
    for position in source.quantities_near(claim):
        quantity = source.quantities[position]
        if test(claim, quantity) and _are_beside(source, quantity.span, other_words):
            yield quantity.span


def _are_beside(source: Passage, span: Span, words: list[str]) -> bool:
    if not words:
        return True
    beside = source.keys[max(span.first - _NOUN_REACH, 0) : span.end + _NOUN_REACH]
    stems = {key.removesuffix("s") for key in beside}
    return all(word.removesuffix("s") in stems for word in words)


def _in_sequence(source: Passage, claims: list[Quantity]) -> Iterator[Span]:
    for run in _runs(source, claims):
        if all(each.link is not Link.NONE for each in run[1:]):
            yield Span(run[0].span.first, run[-1].span.end)


def _side_by_side(source: Passage, claims: list[Quantity], words: list[str]) -> Iterator[Span]:
    """The parts of "one in ten" or "6ft 2in" can't be gathered from all over the source."""
    for run in _runs(source, claims):
        span = Span(run[0].span.first, run[-1].span.end)
        is_close = all(b.span.first - a.span.end <= _NOUN_REACH for a, b in pairwise(run))
        if is_close and _are_beside(source, span, words):
            yield span


def _runs(source: Passage, claims: list[Quantity]) -> Iterator[list[Quantity]]:
    """The source's quantities that state the claims, one after another."""
    for first in source.quantities_near(claims[0]):
        run = source.quantities[first : first + len(claims)]
        if len(run) == len(claims) and all(map(_is_same, claims, run)):
            yield run


def _is_same(claim: Quantity, stated: Quantity) -> bool:
    if claim.bound not in (Bound.NONE, stated.bound) or _contradict(claim, stated):
        return False
    if any(given.gives(reading) for given in stated.readings for reading in claim.readings):
        return True
    # A bare "ten" stands in "10 years" as a bare "10" would.
    is_bare = claim.kind is Kind.NUMBER and claim.number is not None
    counts = stated.kind in (Kind.MEASURE, Kind.DURATION, Kind.AGE)
    return is_bare and counts and claim.number == stated.number


def _contradict(claim: Quantity, stated: Quantity) -> bool:
    ours, theirs = claim.qualifier, stated.qualifier
    return not (ours.startswith(theirs) or theirs.startswith(ours))


def _approximately(source: Passage, mention: Mention, bounds: tuple[Bound, ...]) -> Iterator[Span]:
    for claims in mention.claims[:1]:
        if len(claims) == 1 and claims[0].bound in bounds:
            yield from _stated(source, mention, claims[0], _is_satisfied)


def _is_satisfied(claim: Quantity, stated: Quantity) -> bool:
    if (
        claim.kind in (Kind.ORDINAL, Kind.DATE)
        or stated.kind is Kind.DATE
        or _contradict(claim, stated)
    ):
        return False
    return any(
        _satisfies(ours, claim.bound, theirs, stated.bound)
        for ours in claim.readings
        for theirs in stated.readings
        if isinstance(ours, Amount) and isinstance(theirs, Amount) and ours.resembles(theirs)
    )


def _satisfies(ours: Amount, bound: Bound, theirs: Amount, their_bound: Bound) -> bool:
    if bound is Bound.ABOUT:
        return True
    if bound is Bound.NONE:
        return _rounds_to(theirs, ours)
    is_upward = bound in _UPWARD
    if theirs.value == ours.value:
        same_side = their_bound in (_UPWARD if is_upward else (*_DOWNWARD, Bound.NEARLY))
        includes_itself = bound in (Bound.AT_LEAST, Bound.AT_MOST)
        return same_side or (includes_itself and their_bound in (Bound.NONE, Bound.ABOUT))
    points_away = their_bound in (_DOWNWARD if is_upward else _UPWARD)
    return (theirs.value > ours.value) == is_upward and not points_away


def _rounds_to(precise: Amount, rounded: Amount) -> bool:
    """2,480,000 rounds to 2.5 million and 7.2% to 7%, but 20 people are not 21."""
    if not 0 < precise.step < rounded.step:
        return False
    is_small_count = rounded.kind is Kind.NUMBER and rounded.digit >= 1
    is_rounded = rounded.digit >= 100 or (precise.digit < 1 and not is_small_count)
    difference = abs(precise.value) - abs(rounded.value)
    return is_rounded and -rounded.step <= 2 * difference < rounded.step
