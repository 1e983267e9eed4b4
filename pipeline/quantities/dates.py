"""Dates: 3 March 2019, Sept. 14, 2019-03-03, Saturday night, the 1990s, last week."""

import re
from dataclasses import replace
from functools import cache

from pipeline.languages import Language
from pipeline.quantities.numerals import Form, read_numeral
from pipeline.quantities.units import read_unit
from pipeline.quantities.values import Kind, Moment, Quantity
from pipeline.tokens import WITHIN_PHRASE, Gap, Span, Tokens

_YEAR = re.compile(r"1\d{3}|2[01]\d\d")
_DECADE = re.compile(r"(?:1\d|20)?\d0")
# Also common words or first names, so months only beside a number or after a preposition.
_AMBIGUOUS_MONTHS = ("may", "march", "jan", "mar", "august")
_BEFORE_MONTH = frozenset(
    {"in", "since", "until", "till", "last", "next", "early", "late", "mid", "during"}
)
_PARTS_OF_DAY = ("morning", "afternoon", "evening", "night")
_PERIODS = ("week", "weekend", "fortnight", "month", "quarter", "season", "year", "decade")
_ENDS_OF = [[end, "of", "the"] for end in ("end", "start", "beginning")]
_NAMED_DAYS = {
    "today": Kind.DATE,
    "yesterday": Kind.DATE,
    "tomorrow": Kind.DATE,
    "weekend": Kind.DATE,
    "tonight": Kind.TIME,
    "overnight": Kind.TIME,
}


@cache
def date_openers(language: Language) -> frozenset[str]:
    tables = ("months", "weekdays", "seasons", "decades", "directions")
    return frozenset(_NAMED_DAYS).union(_PERIODS, *map(language.meanings, tables))


def read_date(tokens: Tokens, index: int) -> Quantity | None:
    readers = (_numeric,) if tokens[index].is_number else (_weekday, _season, _relative)
    for read in (*readers, _decade, _calendar):
        if found := read(tokens, index):
            return found
    return None


def _date(first: int, end: int, *moments: Moment) -> Quantity:
    return Quantity(Kind.DATE, Span(first, end), moments)


def _numeric(tokens: Tokens, index: int) -> Quantity | None:
    """2019-03-04, 4/3/2019, 4.3.2019. Day and month are read in both orders if both fit."""
    parts, end = tokens[index].key.split("."), index + 1
    gap = tokens[end].gap
    if gap in (Gap.SLASH, Gap.HYPHEN) and tokens[end + 1].gap is gap:
        parts, end = tokens.keys[index : index + 3], index + 3
    if len(parts) != 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
        return None
    first, second, third = map(int, parts)
    if _YEAR.fullmatch(parts[0]):
        options = [(first, second, third)]
    elif _YEAR.fullmatch(parts[2]) or (len(parts[2]) == 2 and gap is Gap.SLASH):
        year = third if third > 99 else third + (2000 if third < 69 else 1900)  # As POSIX does.
        options = [(year, second, first), (year, first, second)]
    else:
        return None
    moments = [Moment(*each) for each in options if 1 <= each[1] <= 12 and 1 <= each[2] <= 31]
    return _date(index, end, *moments) if moments else None


def _decade(tokens: Tokens, index: int) -> Quantity | None:
    key = tokens[index].key
    if tokens.attached(index + 1) == "s" and _DECADE.fullmatch(key):
        digits, end = key, index + 2
    elif key in tokens.language.meanings("decades"):
        digits, end = tokens.language.meanings("decades")[key], index + 1
    else:
        return None
    if len(digits) == 2:
        is_age = {tokens[index - 1].key, tokens[index - 2].key} & {"his", "her", "their", "my"}
        digits = f"aged {digits}" if is_age else f"{19 if digits >= '20' else 20}{digits}"
    return _date(index, end, Moment(period=f"{digits}s"))


def _weekday(tokens: Tokens, index: int) -> Quantity | None:
    key, end = tokens[index].key, index + 1
    if key not in tokens.language.meanings("weekdays"):
        return None
    weekday = int(tokens.language.meanings("weekdays")[key])
    after = end + (tokens.continuing(end) == "the")
    date = _calendar(tokens, after) if _is_near(tokens, end) else None
    if date and isinstance(moment := date.readings[0], Moment) and moment.day:
        return _date(index, date.span.end, replace(moment, weekday=weekday))
    if key in ("sat", "sun", "wed", "mon"):
        return None
    return _with_part_of_day(tokens, _date(index, end), Moment(weekday=weekday))


def _with_part_of_day(tokens: Tokens, day: Quantity, moment: Moment) -> Quantity:
    part = tokens.continuing(day.span.end)
    if part not in _PARTS_OF_DAY:
        return replace(day, readings=(moment,))
    span = Span(day.span.first, day.span.end + 1)
    return Quantity(Kind.TIME, span, (replace(moment, part=part),))


def _calendar(tokens: Tokens, index: int) -> Quantity | None:
    """A month, with the day before or after it, and then the year."""
    if tokens.language.meanings("months").keys().isdisjoint(tokens.keys[index : index + 4]):
        return None
    day, position = _day(tokens, index) or (None, index)
    if day:
        if tokens.continuing(position) == "of":
            position += 1
        elif not tokens[index].is_number:
            return None
        if not tokens.continuing(position):
            return None
    month = _month(tokens, position)
    if month is None:
        return None
    end = position + 1
    if day is None:
        day, end = _day_after_month(tokens, position) or (None, end)
    year, end = _year(tokens, end) or (None, end)
    if not (day or year or _is_month_alone(tokens, position)):
        return None
    return _date(index, end, Moment(year, month, day))


def _month(tokens: Tokens, index: int) -> int | None:
    token = tokens[index]
    month = tokens.language.meanings("months").get(token.key)
    if month is None:
        return None
    if token.key in _AMBIGUOUS_MONTHS and tokens.is_cased and not token.is_capitalised:
        return None
    return int(month)


def _is_month_alone(tokens: Tokens, index: int) -> bool:
    key = tokens[index].key
    if key not in _AMBIGUOUS_MONTHS or tokens.preceding(index) in _BEFORE_MONTH:
        return True
    if not tokens.is_cased or key in ("jan", "mar"):
        return False
    if tokens[index].gap is Gap.STOP:
        return key != "may" or not tokens.continuing(index + 1)
    in_name = tokens[index - 1].is_capitalised and tokens.preceding(index)
    return not in_name or tokens[index - 1].key in tokens.language.words("function_words")


def _day(tokens: Tokens, index: int) -> tuple[int, int] | None:
    """3, 3rd or third, and where it ends."""
    numeral = read_numeral(tokens, index)
    if numeral is None or not 1 <= numeral.value <= 31:
        return None
    is_digits = tokens[index].key.isdecimal() and numeral.end == index + 1
    return (int(numeral.value), numeral.end) if is_digits or numeral.form is Form.ORDINAL else None


def _day_after_month(tokens: Tokens, month: int) -> tuple[int, int] | None:
    index = month + 1 + (tokens.continuing(month + 1) == "the")
    found = _day(tokens, index) if tokens.continuing(index) else None
    if found is None or read_unit(tokens, found[1]) or tokens.attached(found[1]):
        return None
    # "In March 30 people died" and "in May the first trains ran" give no day.
    following = tokens.continuing(found[1])
    counts = following.isalpha() and following not in tokens.language.words("function_words")
    if counts and (tokens.preceding(month) == "in" or not tokens[index].is_number):
        return None
    return found


def _year(tokens: Tokens, index: int) -> tuple[int, int] | None:
    position = index + (tokens.continuing(index) == "of")
    key = tokens[position].key
    if _is_near(tokens, position) and _YEAR.fullmatch(key) and not read_unit(tokens, position + 1):
        return int(key), position + 1
    return None


def _is_near(tokens: Tokens, index: int) -> bool:
    return tokens[index].gap in (*WITHIN_PHRASE, Gap.COMMA)


def _season(tokens: Tokens, index: int) -> Quantity | None:
    key = tokens[index].key
    season = tokens.language.meanings("seasons").get(key)
    if season is None:
        return None
    year, end = _year(tokens, index + 1) or (None, index + 1)
    if key in ("spring", "fall") and year is None:
        before = tokens.preceding(index)
        in_the = before == "the" and tokens.preceding(index - 1) in _BEFORE_MONTH
        if not (before in _BEFORE_MONTH or before == "this" or in_the):
            return None
    return _date(index, end, Moment(year=year, period=season))


def _relative(tokens: Tokens, index: int) -> Quantity | None:
    """Yesterday, this morning, next year, the end of the season."""
    key = tokens[index].key
    if key in _NAMED_DAYS:
        day = Quantity(_NAMED_DAYS[key], Span(index, index + 1), ())
        return _with_part_of_day(tokens, day, Moment(period=key))
    if key in _PERIODS and tokens.keys[max(index - 3, 0) : index] in _ENDS_OF:
        return _date(index - 1, index + 1, Moment(period=f"present {key}"))
    direction = tokens.language.meanings("directions").get(key)
    period = tokens.continuing(index + 1)
    if direction is None or period not in (*_PERIODS, *_PARTS_OF_DAY, "century"):
        return None
    if key == "past" or (key == "last" and tokens.preceding(index) == "the"):
        direction = "latest"  # The past year ends today; last year ended in December.
    kind = Kind.TIME if period in _PARTS_OF_DAY else Kind.DATE
    return Quantity(kind, Span(index, index + 2), (Moment(period=f"{direction} {period}"),))
