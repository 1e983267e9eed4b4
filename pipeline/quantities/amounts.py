"""A number with what it counts: money, a share, a measure, a length of time, an age."""

from dataclasses import replace
from decimal import Decimal

from pipeline.quantities.numerals import HALF, Form, Numeral, and_a_half, read_numeral
from pipeline.quantities.units import COUNT, PERCENT, YEARS_OLD, Unit, read_currency, read_unit
from pipeline.quantities.values import Amount, Kind, Moment, Quantity, Reading
from pipeline.tokens import Gap, Span, Tokens

_LETTER_SCALES = {"m": Decimal(10**6), "b": Decimal(10**9)}
_SHARE_STEP = Decimal(4)
"""A third is a rounding of any share within two percentage points of it."""
_BEFORE_YEAR = ("in", "since", "until", "till", "during", "the", "his", "her", "its", "their")
_BEFORE_AGE = ("was", "is", "now", "then", "at", "only", "just", "turned", "turns", "and")
_PERSON_OF = [[person, "of"] for person in ("man", "woman", "boy", "girl")]
_PLURALS_WITHOUT_S = ("people", "men", "women", "children", "staff", "police", "personnel")
_VAGUE = ("dozens", "hundreds", "thousands", "millions", "billions", "trillions", "tens")
_SOME = ("several", "few", "many", "recent")
VAGUE_OPENERS = frozenset((*_VAGUE, *_SOME, "decades", "centuries"))


def read_amount(tokens: Tokens, index: int) -> Quantity | None:
    start, currency = read_currency(tokens, index) or (index, ())
    numeral = read_numeral(tokens, start)
    if numeral is None:
        return None
    ends_sums = tokens[index].gap is Gap.HYPHEN and read_currency(tokens, index - 2)  # £3-5m.
    numeral = _with_letter_scale(tokens, numeral, is_money=bool(currency or ends_sums))
    digits = Span(start, numeral.end)
    if numeral.form is Form.ORDINAL:
        return _ordinal(tokens, digits, numeral.value)
    end, units = read_unit(tokens, numeral.end) or (numeral.end, ())
    if currency:
        # "$5 million dollars" names its currency twice.
        both = tuple(unit for unit in units if unit in currency)
        end, units = (end, both) if both else (numeral.end, currency)
    if numeral.form is Form.ARTICLE and not _article_counts(tokens, digits.end, units):
        return None
    if not units:
        return _bare_number(tokens, digits, numeral)
    quantity = _with_units(tokens, Span(index, end), digits, numeral.value, units)
    return replace(quantity, number=None) if numeral.form is Form.ARTICLE else quantity


def read_vague_amount(tokens: Tokens, index: int) -> Quantity | None:
    """Hundreds of thousands, millions of pounds, several years: entities, but with no value."""
    key, end = tokens[index].key, index + 1
    if tokens.attached(index) or tokens.attached(end):
        return None
    if key in ("decades", "centuries"):
        return Quantity(Kind.DURATION, Span(index, end), ())
    if key in _SOME:
        found = read_unit(tokens, end)
        if found is None or found[1][0].kind is not Kind.DURATION:
            return None
        return Quantity(Kind.DURATION, Span(index, found[0]), ())
    if key not in _VAGUE:
        return None
    if tokens.continuing(end) == "of" and tokens.continuing(end + 1) in _VAGUE:
        end += 2
    if tokens.continuing(end) == "of" and (found := read_unit(tokens, end + 1)):
        return Quantity(found[1][0].kind, Span(index, found[0]), ())
    return Quantity(Kind.NUMBER, Span(index, end), ())


def _with_letter_scale(tokens: Tokens, numeral: Numeral, is_money: bool) -> Numeral:
    """The m of £5m and of 5m tonnes is a million. That of a bare 5m may be metres."""
    end = numeral.end
    scale = _LETTER_SCALES.get(tokens.continuing(end))
    if scale and (is_money or (tokens.attached(end) and read_unit(tokens, end + 1))):
        return Numeral(numeral.value * scale, end + 1)
    return numeral


def _article_counts(tokens: Tokens, index: int, units: tuple[Unit, ...]) -> bool:
    """ "A year" and "a mile" are amounts; "a stone", "a second goal" and "a pound coin" are not."""
    word = tokens[index].key
    if not units or word == "second":
        return False
    return units[0].kind is Kind.DURATION or word in ("mile", "kilometre", "kilometer", "inch")


def _ordinal(tokens: Tokens, span: Span, number: Decimal) -> Quantity:
    if tokens.continuing(span.end) in ("century", "centuries"):
        century = Moment(period=f"century {number}")
        return Quantity(Kind.DATE, Span(span.first, span.end + 1), (century,), span)
    return Quantity(Kind.ORDINAL, span, (Amount(Kind.ORDINAL, number),), span)


def _with_units(
    tokens: Tokens, span: Span, digits: Span, number: Decimal, units: tuple[Unit, ...]
) -> Quantity:
    end = span.end
    if units[0].kind in (Kind.DURATION, Kind.MEASURE) and and_a_half(tokens, end):
        number, end = number + HALF, end + 3
    if units[0].kind is Kind.DURATION:
        after = (tokens.continuing(end), tokens.continuing(end + 1))
        is_old = after[0] in ("old", "olds") or after == ("of", "age")
        if is_old:
            end += 2 if after[0] == "of" else 1
        if is_old or tokens.preceding(span.first) == "aged":
            units = tuple(replace(unit, kind=Kind.AGE) for unit in units)
    readings = tuple(unit.of(number) for unit in units)
    if tokens.keys[digits.end : end] == ["m"]:
        millions = COUNT.of(number * _LETTER_SCALES["m"])
        if _counts_things(tokens, end):
            return Quantity(Kind.NUMBER, span, (millions, *readings), span)
        return Quantity(Kind.MEASURE, span, (*readings, millions), span)
    return Quantity(units[0].kind, Span(span.first, end), readings, digits, number)


def _bare_number(tokens: Tokens, span: Span, numeral: Numeral) -> Quantity:
    number = numeral.value
    count = COUNT.of(number)
    readings: tuple[Reading, ...] = (count,)
    kind = Kind.NUMBER
    if numeral.form is Form.FRACTION:
        readings = (count, replace(PERCENT.of(number * 100), digit=Decimal(100), step=_SHARE_STEP))
    elif _is_year(tokens, span):
        year = Moment(year=int(number))
        is_certain = number >= 1900 or tokens.preceding(span.first) in _BEFORE_YEAR
        kind, readings = Kind.DATE, (year,) if is_certain else (year, count)
    elif _is_stated_age(tokens, span):
        kind, readings = Kind.AGE, (YEARS_OLD.of(number),)
    elif _may_be_age(tokens, span, number):
        readings = (count, YEARS_OLD.of(number))
    return Quantity(kind, span, readings, span, number)


def _is_year(tokens: Tokens, span: Span) -> bool:
    key = tokens[span.first].key
    if span.end - span.first > 1 or len(key) != 4 or not key.isdecimal():
        return False
    if not 1000 <= int(key) < 2200:
        return False
    is_round = key.endswith("0")
    return tokens.preceding(span.first) in _BEFORE_YEAR or not (
        _counts_things(tokens, span.end) and (is_round or not "1900" < key < "2100")
    )


def _counts_things(tokens: Tokens, index: int) -> bool:
    word = tokens.continuing(index)
    if word in tokens.language.words("function_words") or tokens[index].is_capitalised:
        return False
    return word.endswith("s") or word in _PLURALS_WITHOUT_S


def _is_stated_age(tokens: Tokens, span: Span) -> bool:
    """As in "aged 39" and "Holm, 39, said"."""
    token = tokens[span.first]
    if token.gap is tokens[span.end].gap is Gap.COMMA and tokens[span.first - 1].is_capitalised:
        return token.key.isdecimal() and len(token.key) <= 2
    before = tokens.preceding(span.first)
    if before in ("of", "between"):
        before = tokens.preceding(span.first - 1)
    return before in ("aged", "age", "ages")


def _may_be_age(tokens: Tokens, span: Span, number: Decimal) -> bool:
    """As in "Holm (39)" and "she was 39 when"."""
    following = tokens.continuing(span.end)
    if not 0 < number < 120 or (
        following and following not in tokens.language.words("function_words")
    ):
        return False
    set_off = tokens[span.first].gap in (Gap.COMMA, Gap.OTHER)
    is_person_of = tokens.keys[max(span.first - 2, 0) : span.first] in _PERSON_OF
    return (
        set_off
        or is_person_of
        or (tokens.preceding(span.first) in _BEFORE_AGE and following != "of")
    )
