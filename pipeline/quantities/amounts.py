"""A number with what it counts: money, a share, a measure, a length of time, an age."""

from dataclasses import replace
from decimal import Decimal

from pipeline.quantities.number_words import parse_number
from pipeline.quantities.numerals import (
    HALF,
    ONE,
    Form,
    Numeral,
    and_a_half,
    read_numeral,
    scale_of,
)
from pipeline.quantities.units import (
    COUNT,
    PERCENT,
    YEARS_OLD,
    Unit,
    read_currency,
    read_unit,
    unit_table,
)
from pipeline.quantities.values import Amount, Bound, Kind, Moment, Quantity, Reading
from pipeline.tokens import Gap, Span, Tokens, phrase_table

_SHARE_STEP = Decimal(4)
"""A third is a rounding of any share within two percentage points of it."""
_OLDEST = 120
VAGUE_TABLES = ("vague_amounts", "vague_durations", "several")


def read_amount(tokens: Tokens, index: int) -> Quantity | None:
    start, currency = read_currency(tokens, index) or (index, ())
    numeral = read_numeral(tokens, start) or _unwritten_one(tokens, start)
    if numeral is None:
        return None
    ends_sums = tokens[index].gap is Gap.HYPHEN and read_currency(tokens, index - 2)  # £3-5m.
    numeral = _with_letter_scale(tokens, numeral, is_money=bool(currency or ends_sums))
    digits = Span(start, numeral.end)
    if numeral.form is Form.ORDINAL:
        return _ordinal(tokens, digits, numeral.value)
    end, units = _unit_after(tokens, numeral) or (numeral.end, ())
    if currency:
        # "$5 million dollars" names its currency twice.
        both = tuple(unit for unit in units if unit in currency)
        end, units = (end, both) if both else (numeral.end, currency)
    if numeral.form is Form.ARTICLE and not _article_counts(tokens, digits.end, units):
        return None
    if units:
        quantity = _with_units(tokens, Span(index, end), digits, numeral.value, units)
    else:
        quantity = _bare_number(tokens, digits, numeral)
    if numeral.is_rough:
        return replace(quantity, bound=Bound.ABOUT)
    return replace(quantity, number=None) if numeral.form is Form.ARTICLE else quantity


def read_fused_amount(tokens: Tokens, index: int) -> Quantity | None:
    """A number and its unit in one word: dreijährige, Viertelstunde."""
    language, key, span = tokens.language, tokens[index].key, Span(index, index + 1)
    for ending in language.words("unit_adjectives"):
        head = key.removesuffix(ending)
        if head == key:
            continue
        share, parsed = language.meanings("fused_fractions").get(head), parse_number(head, language)
        if number := Decimal(share) if share else parsed and parsed[0]:
            return _with_units(tokens, span, span, number, unit_table(language).meanings[(ending,)])
    return None


def read_vague_amount(tokens: Tokens, index: int) -> Quantity | None:
    """Hundreds of thousands, millions of pounds, several years: entities, but with no value."""
    language, key, end = tokens.language, tokens[index].key, index + 1
    if tokens.attached(index) or tokens.attached(end):
        return None
    if key in language.words("vague_durations"):
        return Quantity(Kind.DURATION, Span(index, end), ())
    if key in language.words("several"):
        if tokens.continues_with(end, "scales_after_several"):  # Mehrere Tausend.
            return Quantity(Kind.NUMBER, Span(index, end + 1), ())
        found = read_unit(tokens, end)
        if found is None or found[1][0].kind is not Kind.DURATION:
            return None
        return Quantity(Kind.DURATION, Span(index, found[0]), ())
    if key not in language.words("vague_amounts"):
        return None
    if tokens.continues_with(end, "of") and tokens.continues_with(end + 1, "vague_amounts"):
        end += 2
    is_joined = tokens.continues_with(end, "of")
    if (is_joined or language.has("compounds")) and (found := read_unit(tokens, end + is_joined)):
        return Quantity(found[1][0].kind, Span(index, found[0]), ())
    return Quantity(Kind.NUMBER, Span(index, end), ())


def _unwritten_one(tokens: Tokens, index: int) -> Numeral | None:
    """That of "año y medio"."""
    is_one = tokens[index].key in tokens.language.words("bare_units") and and_a_half(
        tokens, index + 1
    )
    return Numeral(ONE, index, Form.ARTICLE) if is_one else None


def _with_letter_scale(tokens: Tokens, numeral: Numeral, is_money: bool) -> Numeral:
    """The m of £5m and of 5m tonnes is a million. That of a bare 5m may be metres."""
    end = numeral.end
    scale = tokens.language.meanings("letter_scales").get(tokens.continuing(end))
    if scale is None:
        return numeral
    has_unit = read_unit(tokens, end + 1) is not None
    if tokens.language.has("capital_scales"):  # 5 M€, but not "en 2019 M. Holm".
        is_scale = tokens[end].text.isupper() and (has_unit or not tokens[end + 1].is_capitalised)
    else:
        is_scale = has_unit and bool(tokens.attached(end))
    return Numeral(numeral.value * Decimal(scale), end + 1) if is_money or is_scale else numeral


def _unit_after(tokens: Tokens, numeral: Numeral) -> tuple[int, tuple[Unit, ...]] | None:
    language, end = tokens.language, numeral.end
    if tokens[end].is_capitalised and tokens.continues_with(end, "honorifics"):
        return None
    if language.has("of_before_unit") and tokens.continues_with(end, "of"):  # Millions d'euros.
        last = tokens[end - 1].key
        is_noun = numeral.is_rough or last in language.meanings("letter_scales")
        is_scale = scale_of(last, language) or tokens.follows(end, "half_of_unit")
        return read_unit(tokens, end + 1) if is_noun or is_scale else None
    return read_unit(tokens, end)


def _article_counts(tokens: Tokens, index: int, units: tuple[Unit, ...]) -> bool:
    """ "A year" and "a mile" are amounts; "a stone", "a second goal" and "a pound coin" are not."""
    language, word = tokens.language, tokens[index].key
    if not units or word in language.words("ordinal_units"):
        return False
    return units[0].kind is Kind.DURATION or word in language.words("units_after_article")


def _ordinal(tokens: Tokens, span: Span, number: Decimal) -> Quantity:
    if tokens.continues_with(span.end, "century"):
        century = Moment(period=f"century {number}")
        return Quantity(Kind.DATE, Span(span.first, span.end + 1), (century,), span)
    return Quantity(Kind.ORDINAL, span, (Amount(Kind.ORDINAL, number),), span)


def _with_units(
    tokens: Tokens, span: Span, digits: Span, number: Decimal, units: tuple[Unit, ...]
) -> Quantity:
    end = span.end
    if units[0].kind in (Kind.DURATION, Kind.MEASURE) and (half_end := and_a_half(tokens, end)):
        number, end = number + HALF, half_end
    if units[0].kind is Kind.DURATION:
        end, units = _as_age(tokens, Span(span.first, end), number, units)
    readings = tuple(unit.of(number) for unit in units)
    scale = tokens.language.meanings("ambiguous_scales").get(tokens[digits.end].key)
    if scale and end == digits.end + 1:
        millions = COUNT.of(number * Decimal(scale))
        if _counts_things(tokens, end):
            return Quantity(Kind.NUMBER, span, (millions, *readings), span)
        return Quantity(Kind.MEASURE, span, (*readings, millions), span)
    return Quantity(units[0].kind, Span(span.first, end), readings, digits, number)


def _as_age(
    tokens: Tokens, span: Span, number: Decimal, units: tuple[Unit, ...]
) -> tuple[int, tuple[Unit, ...]]:
    """Where a length of time ends, and its units: those of an age if it is one, or may be."""
    language, ages = tokens.language, tuple(replace(unit, kind=Kind.AGE) for unit in units)
    is_near = tokens.continuing(span.end)
    if is_near and (old := phrase_table(language, "after_age").starting(tokens, span.end)):
        return old[0].end, ages
    if _follows_phrase(tokens, span.first, "before_age_with_unit"):
        return span.end, ages
    # "Un homme de 39 ans" is an age, and "une peine de 39 ans" is not.
    may_be_age = language.has("bare_ages") and ages == (YEARS_OLD,) and number < _OLDEST
    if may_be_age and not _follows_phrase(tokens, span.first, "before_duration"):
        return span.end, units + ages
    return span.end, units


def _follows_phrase(tokens: Tokens, index: int, table: str) -> bool:
    return bool(
        tokens.preceding(index) and phrase_table(tokens.language, table).ending(tokens, index)
    )


def _bare_number(tokens: Tokens, span: Span, numeral: Numeral) -> Quantity:
    number = numeral.value
    count = COUNT.of(number)
    readings: tuple[Reading, ...] = (count,)
    kind = Kind.NUMBER
    if numeral.form is Form.FRACTION:
        readings = (count, replace(PERCENT.of(number * 100), digit=Decimal(100), step=_SHARE_STEP))
    elif _is_year(tokens, span, number):
        year = Moment(year=int(number))
        may_count = tokens.language.has("capitalised_nouns") and _counts_things(tokens, span.end)
        is_certain = (number >= 1900 and not may_count) or tokens.follows(span.first, "before_year")
        kind, readings = Kind.DATE, (year,) if is_certain else (year, count)
    elif _is_stated_age(tokens, span):
        kind, readings = Kind.AGE, (YEARS_OLD.of(number),)
    elif _may_be_age(tokens, span, number):
        readings = (count, YEARS_OLD.of(number))
    return Quantity(kind, span, readings, span, number)


def _is_year(tokens: Tokens, span: Span, number: Decimal) -> bool:
    if not 1000 <= number < 2200:
        return False
    # In German any noun may follow a year: "wurde 2010 Bürgermeister".
    step = 100 if tokens.language.has("capitalised_nouns") else 10
    key, is_round = tokens[span.first].key, number % step == 0
    is_led = tokens.follows(span.first, "before_year")
    if not tokens[span.first].is_number:
        is_likely = is_led or (number > 1900 and not is_round)
        is_spelled = tokens.language.has("spelled_years") and number == int(number)
        return is_spelled and is_likely and not _counts_things(tokens, span.end)
    if span.end - span.first > 1 or len(key) != 4 or not key.isdecimal():
        return False
    return is_led or not (
        _counts_things(tokens, span.end) and (is_round or not 1900 < number < 2100)
    )


def _counts_things(tokens: Tokens, index: int) -> bool:
    language, word = tokens.language, tokens.continuing(index)
    is_noun = tokens[index].is_capitalised == (
        language.has("capitalised_nouns") and tokens.is_cased
    )
    if language.is_function_word(word) or not is_noun:
        return False
    is_plural = word.endswith(tuple(language.words("plural_endings")))
    return is_plural or word in language.words("irregular_plurals")


def _is_stated_age(tokens: Tokens, span: Span) -> bool:
    """As in "aged 39" and "Holm, 39, said"."""
    token = tokens[span.first]
    if token.gap is tokens[span.end].gap is Gap.COMMA and tokens[span.first - 1].is_capitalised:
        return token.key.isdecimal() and len(token.key) <= 2
    return tokens.follows(span.first - tokens.follows(span.first, "of", "between"), "before_age")


def _may_be_age(tokens: Tokens, span: Span, number: Decimal) -> bool:
    """As in "Holm (39)" and "she was 39 when"."""
    following = tokens.continuing(span.end)
    if not 0 < number < _OLDEST or (following and not tokens.language.is_function_word(following)):
        return False
    set_off = tokens[span.first].gap in (Gap.COMMA, Gap.OTHER)
    is_person_of = tokens.follows(span.first, "of") and tokens.follows(span.first - 1, "persons")
    is_led = tokens.follows(span.first, "before_possible_age")
    return set_off or is_person_of or (is_led and not tokens.continues_with(span.end, "of"))
