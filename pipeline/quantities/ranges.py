"""Ranges and scores, whose ends share a unit, a scale or a month: £3-5m, 2014/15, 3 to 5 May."""

from dataclasses import replace
from decimal import Decimal
from math import prod

from pipeline.quantities.numerals import scale_of
from pipeline.quantities.units import SCORE
from pipeline.quantities.values import Amount, Kind, Link, Moment, Quantity
from pipeline.tokens import Gap, Span, Tokens

Pair = tuple[Quantity, Quantity]


def join_range(tokens: Tokens, low: Quantity, high: Quantity) -> Pair:
    """The two with what they share filled in, if they are the ends of a range; else unchanged."""
    link = _link(tokens, low, high)
    if link is Link.NONE or not (low.readings and high.readings):
        return low, high
    for share in (_short_year, _shared_month, _shared_half_day, _score, _shared_unit, _same_kind):
        if pair := share(tokens, low, replace(high, link=link)):
            return pair
    return low, high


def _link(tokens: Tokens, low: Quantity, high: Quantity) -> Link:
    end = low.span.end
    if high.span.first == end:
        gap = tokens[end].gap
        is_score = tokens.before(end) == ":"
        is_slash = gap is Gap.SLASH and low.kind in (Kind.DATE, Kind.ORDINAL)
        is_dash = (
            gap in (Gap.HYPHEN, Gap.DASH) or is_slash or (is_score and tokens[end - 1].is_number)
        )
        return Link.DASH if is_dash else Link.NONE
    # An article may stand before each day: entre le 3 et le 5 mars.
    start = end + 1 + (high.kind is Kind.DATE and tokens.continues_with(end + 1, "day_articles"))
    if high.span.first != start or not tokens.continuing(start):
        return Link.NONE
    first = low.span.first
    are_days = low.kind in (Kind.NUMBER, Kind.ORDINAL) and high.kind is Kind.DATE
    is_between = tokens.follows(first - tokens.follows(first, "day_articles"), "between")
    is_pair = is_between or (are_days and tokens.follows(first, "before_days"))
    is_linked = tokens.continues_with(end, "to") or (is_pair and tokens.continues_with(end, "and"))
    is_rising = low.kind is Kind.NUMBER and (low.number or 0) < (high.number or 0)
    return Link.WORD if is_linked or (is_rising and tokens.continues_with(end, "or")) else Link.NONE


def _short_year(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    start, digits = low.readings[0], tokens[high.span.first].key
    if not isinstance(start, Moment) or start.year is None or high.link is not Link.DASH:
        return None
    if high.kind is not Kind.NUMBER or len(digits) != 2 or not digits.isdecimal():
        return None
    year = start.year + (int(digits) - start.year) % 100
    return low, replace(high, kind=Kind.DATE, readings=(Moment(year=year),), number=None)


def _shared_month(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    for date, day in ((low, high), (high, low)):
        moment, amount = date.readings[0], day.readings[0]
        if not (isinstance(moment, Moment) and moment.day and isinstance(amount, Amount)):
            continue
        if day.kind in (Kind.NUMBER, Kind.ORDINAL) and amount.value in range(1, 32):
            reading = replace(moment, day=int(amount.value), weekday=None)
            filled = replace(day, kind=Kind.DATE, readings=(reading,), number=None)
            return (low, filled) if day is high else (filled, high)
    return None


def _shared_half_day(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    """The 7 of 7-9pm is the last seven o'clock before nine."""
    end = high.readings[0]
    if not isinstance(end, Moment) or end.minute is None or len(high.readings) > 1:
        return None
    if low.kind is not Kind.NUMBER or low.number is None or low.number not in range(1, 13):
        return None
    earlier = (end.minute - 60 * int(low.number)) % (12 * 60)
    start = Moment(minute=(end.minute - earlier) % (24 * 60))
    return replace(low, kind=Kind.TIME, readings=(start,), number=None), high


def _score(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    """3-1 can't be a range, and its 3 counts nothing that the text names."""
    if not (low.kind is high.kind is Kind.NUMBER and low.number and high.number is not None):
        return None
    if low.number < high.number:
        return None

    def as_score(side: Quantity) -> Quantity:
        score = SCORE.of(side.number or Decimal(0))
        if high.link is Link.DASH:
            return replace(side, readings=(score,), number=None)
        return replace(side, readings=(*side.readings, score))

    return as_score(low), as_score(high)


def _shared_unit(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    if not (low.number and high.number and low.numeral and high.numeral):
        return None
    if Kind.DATE in (low.kind, high.kind):
        return None
    low_number = low.number * _shared_scale(tokens, low.numeral, high.numeral)
    if low_number > high.number:
        low_number = low.number
    if low.kind is Kind.NUMBER and low_number < high.number:
        return _like(high, low, low_number), high
    low = _like(low, low, low_number)
    if low.kind in (Kind.MONEY, Kind.AGE) and high.kind is Kind.NUMBER:
        return low, _like(low, high, high.number)
    return _same_kind(tokens, low, high)


def _shared_scale(tokens: Tokens, low: Span, high: Span) -> Decimal:
    language = tokens.language
    if scale_of(tokens[low.end - 1].key, language):
        return Decimal(1)
    # Both words of "3 mil millones" are shared.
    scales = language.meanings("letter_scales") | language.meanings("scales")
    words = tokens.keys[max(high.end - 2, high.first) : high.end]
    if words[-1] not in scales:
        return Decimal(1)
    return prod((Decimal(scales.get(word, 1)) for word in words), start=Decimal(1))


def _like(model: Quantity, quantity: Quantity, number: Decimal) -> Quantity:
    """`quantity`, as `number` of the units of `model`."""
    readings = tuple(
        Amount(each.kind, each.value * number / model.number, each.unit)
        for each in model.readings
        if isinstance(each, Amount) and model.number
    )
    return replace(quantity, kind=model.kind, readings=readings, number=number)


def _same_kind(tokens: Tokens, low: Quantity, high: Quantity) -> Pair | None:
    """Two measures also share their unit: "-5 °C à 1 500 m" is no range."""
    ours, theirs = (
        {r.unit for r in each.readings if isinstance(r, Amount)} for each in (low, high)
    )
    is_other_measure = low.kind is Kind.MEASURE and ours.isdisjoint(theirs)
    return (low, high) if low.kind is high.kind and not is_other_measure else None
