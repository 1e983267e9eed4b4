"""Dates: 3 March 2019, Sept. 14, 2019-03-03, Saturday night, the 1990s, last week."""

import re
from dataclasses import replace
from functools import cache

from pipeline.languages import Language
from pipeline.quantities.number_words import roman_value
from pipeline.quantities.numerals import Form, read_numeral
from pipeline.quantities.units import read_unit
from pipeline.quantities.values import Kind, Moment, Quantity
from pipeline.tokens import WITHIN_PHRASE, Gap, Span, Tokens, phrase_table

_YEAR = re.compile(r"1\d{3}|2[01]\d\d")
_DECADE = re.compile(r"(?:1\d|20)?\d0")
_DAY_AND_MONTH = re.compile(r"(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.")


@cache
def date_openers(language: Language) -> frozenset[str]:
    tables = ("months", "weekdays", "seasons", "decades", "directions", "periods")
    phrases = ("named_days", "named_nights", "before_decade")
    return language.words("century").union(
        *map(language.meanings, tables), *(phrase_table(language, n).first_words for n in phrases)
    )


def read_date(tokens: Tokens, index: int) -> Quantity | None:
    in_words = (_weekday, _season, _named_day, _relative, _century)
    readers = (_numeric, _day_and_month) if tokens[index].is_number else in_words
    for read in (*readers, _decade, _calendar):
        if found := read(tokens, index):
            return found
    return None


def _date(first: int, end: int, *moments: Moment) -> Quantity:
    return Quantity(Kind.DATE, Span(first, end), moments)


def _numeric(tokens: Tokens, index: int) -> Quantity | None:
    """2019-03-04, 4/3/2019, 4.3.2019. Where the month may come first, both orders are read."""
    parts, end = tokens[index].key.split("."), index + 1
    gap = tokens[end].gap
    if gap in (Gap.SLASH, Gap.HYPHEN) and tokens[end + 1].gap is gap:
        parts, end = tokens.keys[index : index + 3], index + 3
    if len(parts) != 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
        return None
    first, second, third = map(int, parts)
    month_first = tokens.language.has("month_first")
    is_short_date = gap is Gap.SLASH or (end == index + 1 and not month_first)
    if _YEAR.fullmatch(parts[0]):
        options = [(first, second, third)]
    elif _YEAR.fullmatch(parts[2]) or (len(parts[2]) == 2 and is_short_date):
        year = third if third > 99 else third + (2000 if third < 69 else 1900)  # As POSIX does.
        options = [(year, second, first), (year, first, second)][: 1 + month_first]
    else:
        return None
    moments = [Moment(*each) for each in options if 1 <= each[1] <= 12 and 1 <= each[2] <= 31]
    return _date(index, end, *moments) if moments else None


def _day_and_month(tokens: Tokens, index: int) -> Quantity | None:
    """The 3.4. of "am 3.4.", in a language that writes ordinals with a point."""
    token = tokens[index]
    found = _DAY_AND_MONTH.fullmatch(tokens.text, token.start, token.end + 1)
    if not (
        found and tokens.language.has("ordinal_point") and tokens.follows(index, "before_days")
    ):
        return None
    day, month = int(found["day"]), int(found["month"])
    is_date = 1 <= day <= 31 and 1 <= month <= 12
    return _date(index, index + 1, Moment(month=month, day=day)) if is_date else None


def _decade(tokens: Tokens, index: int) -> Quantity | None:
    language, key = tokens.language, tokens[index].key
    if tokens.attached(index + 1) in language.words("decade_endings") and _DECADE.fullmatch(key):
        digits, end = key, index + 2
    elif key in language.meanings("decades"):
        digits, end = language.meanings("decades")[key], index + 1
    elif opening := phrase_table(language, "before_decade").starting(tokens, index):  # Années 90.
        numeral = (
            read_numeral(tokens, opening[0].end) if tokens.continuing(opening[0].end) else None
        )
        if not (numeral and _DECADE.fullmatch(str(numeral.value))):
            return None
        digits, end = str(numeral.value), numeral.end
    else:
        return None
    if len(digits) == 2:
        is_age = {tokens[index - 1].key, tokens[index - 2].key} & language.words("possessives")
        digits = f"aged {digits}" if is_age else f"{19 if digits >= '20' else 20}{digits}"
    return _date(
        index, end + tokens.continues_with(end, "after_decade"), Moment(period=f"{digits}s")
    )


def _century(tokens: Tokens, index: int) -> Quantity | None:
    """Siglo XX. An ordinal before the word is read with the other ordinals."""
    language = tokens.language
    if not (
        language.has("number_after_century") and tokens[index].key in language.words("century")
    ):
        return None
    if not tokens.continuing(index + 1):
        return None
    if number := roman_value(tokens[index + 1].key.upper()):
        return _date(index, index + 2, Moment(period=f"century {number}"))
    numeral = read_numeral(tokens, index + 1)
    if numeral is None or numeral.form is Form.ARTICLE or numeral.value not in range(1, 40):
        return None
    return _date(index, numeral.end, Moment(period=f"century {numeral.value}"))


def _weekday(tokens: Tokens, index: int) -> Quantity | None:
    key, end = tokens[index].key, index + 1
    if key not in tokens.language.meanings("weekdays"):
        return _fused_weekday(tokens, index)
    weekday = int(tokens.language.meanings("weekdays")[key])
    after = end + (tokens[end].key in tokens.language.words("definite_articles"))
    date = _calendar(tokens, after) if _is_near(tokens, end) else None
    if date and isinstance(moment := date.readings[0], Moment) and moment.day:
        return _date(index, date.span.end, replace(moment, weekday=weekday))
    if key in tokens.language.words("ambiguous_weekdays") or _is_a_name(tokens, index):
        return None
    return _with_part_of_day(tokens, _date(index, end), Moment(weekday=weekday))


def _fused_weekday(tokens: Tokens, index: int) -> Quantity | None:
    """Montagabend."""
    language, key = tokens.language, tokens[index].key
    for word, part in (
        language.meanings("parts_of_day").items() if language.has("compounds") else ()
    ):
        if weekday := language.meanings("weekdays").get(key.removesuffix(word)):
            moment = Moment(weekday=int(weekday), part=part)
            return Quantity(Kind.TIME, Span(index, index + 1), (moment,))
    return None


def _is_a_name(tokens: Tokens, index: int) -> bool:
    """Julio and Domingo, in a language that writes its months and days in lower case."""
    token = tokens[index]
    if not (tokens.language.has("lower_case_dates") and tokens.is_cased and token.is_capitalised):
        return False
    is_given_name = token.key in tokens.language.words("dates_as_names") and len(tokens) > 1
    goes_on = bool(tokens.continuing(index + 1)) and tokens[index + 1].is_capitalised
    return is_given_name or goes_on


def _with_part_of_day(tokens: Tokens, day: Quantity, moment: Moment) -> Quantity:
    first, end = day.span
    found = phrase_table(tokens.language, "parts_of_day").starting(tokens, end)
    if found is None or not tokens.continuing(end):
        return replace(day, readings=(moment,))
    return Quantity(Kind.TIME, Span(first, found[0].end), (replace(moment, part=found[1]),))


def _calendar(tokens: Tokens, index: int) -> Quantity | None:
    """A month, with the day before or after it, and then the year."""
    if tokens.language.meanings("months").keys().isdisjoint(tokens.keys[index : index + 5]):
        return None
    month_first = tokens.language.has("month_first")
    day, position = _day(tokens, index) or (None, index)
    if day:
        if tokens.continues_with(position, "of"):
            position += 1
        elif month_first and not tokens[index].is_number:
            return None
        if not tokens.continuing(position):
            return None
    month = _month(tokens, position)
    if month is None:
        return None
    end = position + 1
    if day is None and month_first:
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
    is_plain = tokens.is_cased and not token.is_capitalised
    return (
        None
        if is_plain and token.key in tokens.language.words("capitalised_months")
        else int(month)
    )


def _is_month_alone(tokens: Tokens, index: int) -> bool:
    language, key = tokens.language, tokens[index].key
    if key not in language.words("capitalised_months", "doubtful_months"):
        return not _is_a_name(tokens, index)
    if tokens.follows(index, "before_month"):
        return True
    if not tokens.is_cased or key in language.words("doubtful_months"):
        return False
    if tokens[index].gap is Gap.STOP:
        return not (language.is_function_word(key) and tokens.continuing(index + 1))  # May we?
    in_name = tokens[index - 1].is_capitalised and tokens.preceding(index)
    return not in_name or language.is_function_word(tokens[index - 1].key)


def _day(tokens: Tokens, index: int) -> tuple[int, int] | None:
    """3, 3rd or third, and where it ends. Where the day always comes first, also "trois"."""
    numeral = read_numeral(tokens, index)
    if numeral is None or numeral.value not in range(1, 32):
        return None
    is_digits = tokens[index].key.isdecimal() and numeral.end == index + 1
    is_spelled = numeral.form is Form.CARDINAL and not tokens.language.has("month_first")
    if is_digits or is_spelled or numeral.form is Form.ORDINAL:
        return int(numeral.value), numeral.end
    return None


def _day_after_month(tokens: Tokens, month: int) -> tuple[int, int] | None:
    index = month + 1 + tokens.continues_with(month + 1, "definite_articles")
    found = _day(tokens, index) if tokens.continuing(index) else None
    if found is None or read_unit(tokens, found[1]) or tokens.attached(found[1]):
        return None
    # "In March 30 people died" and "in May the first trains ran" give no day.
    following = tokens.continuing(found[1])
    counts = following.isalpha() and not tokens.language.is_function_word(following)
    if counts and (tokens.follows(month, "before_whole_month") or not tokens[index].is_number):
        return None
    return found


def _year(tokens: Tokens, index: int) -> tuple[int, int] | None:
    position = index + tokens.continues_with(index, "of")
    digits, end = tokens[position].key, position + 1
    if digits.isalpha() and tokens.language.has("spelled_years"):
        numeral = read_numeral(tokens, position)
        digits, end = (str(numeral.value), numeral.end) if numeral else ("", end)
    if _is_near(tokens, position) and _YEAR.fullmatch(digits) and not read_unit(tokens, end):
        return int(digits), end
    return None


def _is_near(tokens: Tokens, index: int) -> bool:
    return tokens[index].gap in (*WITHIN_PHRASE, Gap.COMMA)


def _season(tokens: Tokens, index: int) -> Quantity | None:
    key = tokens[index].key
    season = tokens.language.meanings("seasons").get(key)
    if season is None:
        return None
    year, end = _year(tokens, index + 1) or (None, index + 1)
    if key in tokens.language.words("ambiguous_seasons") and year is None:
        in_the = tokens.follows(index, "definite_articles") and tokens.follows(
            index - 1, "before_month"
        )
        if not (in_the or tokens.follows(index, "before_month", "before_season")):
            return None
    return _date(index, end, Moment(year=year, period=season))


def _named_day(tokens: Tokens, index: int) -> Quantity | None:
    """Yesterday, tonight. "Mañana" and "Morgen" may also be the morning."""
    language = tokens.language
    if tokens[index].key in language.meanings("parts_of_day") and tokens.follows(
        index, "before_part_of_day"
    ):
        return None
    for table, kind in (("named_days", Kind.DATE), ("named_nights", Kind.TIME)):
        if found := phrase_table(language, table).starting(tokens, index):
            return _with_part_of_day(tokens, Quantity(kind, found[0], ()), Moment(period=found[1]))
    return None


def _relative(tokens: Tokens, index: int) -> Quantity | None:
    """This morning, next year, l'an dernier, the end of the season."""
    language, key = tokens.language, tokens[index].key
    periods, parts_of_day = language.meanings("periods"), language.meanings("parts_of_day")
    if key in periods and " ".join(tokens.keys[max(index - 3, 0) : index]) in language.words(
        "ends_of"
    ):
        return _date(index - 1, index + 1, Moment(period=f"present {periods[key]}"))
    word = tokens.continuing(index + 1)
    direction = language.meanings("directions").get(key)
    if key in periods:
        word, direction = key, language.meanings("directions_after").get(word)
    period = periods.get(word) or parts_of_day.get(word)
    if direction is None or period is None:
        return None
    is_definite = key in language.words("latest_after_article") and tokens.follows(
        index, "definite_articles"
    )
    if is_definite or key in language.words("latest"):
        direction = "latest"  # The past year ends today; last year ended in December.
    kind = Kind.DATE if word in periods else Kind.TIME
    return Quantity(kind, Span(index, index + 2), (Moment(period=f"{direction} {period}"),))
