"""Times of day: 21:30, 9.30pm, nine o'clock, half past nine, noon, 0930 GMT, 20h30."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from pipeline.languages import Language
from pipeline.quantities.numerals import HALF, Form, read_numeral
from pipeline.quantities.units import Unit, read_unit
from pipeline.quantities.values import Kind, Moment, Quantity
from pipeline.tokens import Span, Tokens, phrase_table

_CLOCK = re.compile(r"(?P<hour>[01]?\d|2[0-4])[:.]?(?P<minute>[0-5]\d)(?::00)?")
_NOON, _DAY = 12 * 60, 24 * 60
_NIGHT_HOURS = range(7 * 60, _NOON)
"""Eleven at night is 11pm; two at night is not 2pm."""
_MINUTE = Unit(Kind.DURATION, "second", Decimal(60))


@dataclass(frozen=True, slots=True)
class _Dial:
    """What may be a time on a 24-hour clock."""

    minute: int
    end: int
    mark: str
    """The word for the hour, such as h or Uhr."""
    has_minutes: bool
    is_sure: bool
    is_spoken: bool
    """As "huit heures" is, which may be in the evening too."""


@cache
def time_openers(language: Language) -> frozenset[str]:
    tables = ("named_times", "minutes_before_hour")
    return frozenset().union(*(phrase_table(language, name).first_words for name in tables))


def read_time(tokens: Tokens, index: int) -> Quantity | None:
    if named := phrase_table(tokens.language, "named_times").starting(tokens, index):
        is_other = tokens.follows(index, "before_other_time")  # Après-midi.
        end, past = _following(tokens, named[0].end, "minutes_after_hour") or (named[0].end, 0)
        return None if is_other else _time(tokens, Span(index, end), [int(named[1]) + past])
    read = _read_12_hour if tokens.language.has("12_hour_clock") else _read_24_hour
    return read(tokens, index)


def _read_12_hour(tokens: Tokens, index: int) -> Quantity | None:
    language, key = tokens.language, tokens[index].key
    is_after_at = tokens.follows(index, "at")
    is_marked = ":" in key or (
        is_after_at
        and ("." in key or _phrase(tokens, index, "minutes_to"))
        and not read_unit(tokens, index + 1)
    )
    if not is_marked and _markers(language).isdisjoint(tokens.keys[index + 1 : index + 6]):
        return None
    face = _read_face(tokens, index)
    if face is None:
        return None
    minute, end, is_certain = face
    is_certain = bool(is_certain or is_marked)
    if tokens.continues_with(end, "o_clock"):
        end, is_certain = end + 1, True
    if half := _following(tokens, end, "halves_of_day"):
        return _time(tokens, Span(index, half[0]), [minute % _NOON + half[1]])
    night = _following(tokens, end, "at_night")
    if night and minute in _NIGHT_HOURS and (is_certain or is_after_at):
        return _time(tokens, Span(index, night[0]), [minute + night[1]])
    has_zone = tokens.continuing(end) in language.meanings("time_zones")
    if not (is_certain or (has_zone and len(key) > 2 and tokens[index].is_number)):
        return None
    is_24_hour = has_zone or key.startswith("0") or minute >= _NOON + 60
    minutes = [minute] if is_24_hour else [minute, minute + _NOON]
    return _time(tokens, Span(index, end), minutes)


@cache
def _markers(language: Language) -> frozenset[str]:
    """A time with no colon has one of these words."""
    tables = ("halves_of_day", "at_night", "minutes_past")
    lasts = (keys[-1] for name in tables for keys in phrase_table(language, name).meanings)
    return language.words("o_clock").union(language.meanings("time_zones"), lasts)


def _read_face(tokens: Tokens, index: int) -> tuple[int, int, bool] | None:
    """The minute of the day, where it ends, and whether it can only be a time."""
    if clock := _CLOCK.fullmatch(tokens[index].key):
        return int(clock["hour"]) * 60 + int(clock["minute"]), index + 1, False
    found = _phrase(tokens, index, "minutes_past") or _phrase(tokens, index, "minutes_to")
    start, offset = found or (index, 0)
    hour = read_numeral(tokens, start)
    if hour is None or hour.form is not Form.CARDINAL or hour.value not in range(1, 13):
        return None
    return int(hour.value) * 60 + offset, hour.end, offset > 0


def _read_24_hour(tokens: Tokens, index: int) -> Quantity | None:
    """20:30, 20h30, 20.30 Uhr, halb neun, las ocho y media de la tarde."""
    dial = _read_dial(tokens, index)
    if dial is None:
        return None
    language, minute, span = tokens.language, dial.minute, Span(index, dial.end)
    found = phrase_table(language, "before_time").ending(tokens, index)
    lead = found[1] if found and tokens.preceding(index) else ""
    half = _following(tokens, span.end, "halves_of_day")
    if minute in _NIGHT_HOURS:
        half = half or _following(tokens, span.end, "at_night")
    if half and (dial.is_sure or dial.mark or dial.has_minutes or lead or index == 0):
        return _time(tokens, Span(index, half[0]), [minute % _NOON + half[1]])
    is_either_half = dial.is_spoken and minute < _NOON + 60
    time = _time(tokens, span, [minute, minute + _NOON] if is_either_half else [minute])
    is_led = bool(lead) and _is_time_after(tokens, dial, lead)
    ends_range = tokens[index - 2].is_number and not dial.has_minutes  # De 2 à 3 heures.
    if dial.is_sure or (is_led and not ends_range):
        return time
    has_short_mark = dial.mark in language.words("short_hour_marks")
    if not (is_led or has_short_mark or (dial.mark and dial.has_minutes)):
        return None
    # 2h30 is a length of time as well.
    length = _MINUTE.of(Decimal(minute))
    if phrase_table(language, "before_duration").ending(tokens, index):
        return Quantity(Kind.DURATION, span, (length,)) if dial.has_minutes else None
    return replace(time, readings=(*time.readings, length))


def _is_time_after(tokens: Tokens, dial: _Dial, lead: str) -> bool:
    """ "A las ocho" is a time, and "a las ocho personas" is not."""
    following = tokens.continuing(dial.end)
    ends_phrase = not following.isalpha() or tokens.language.is_function_word(following)
    is_shaped = dial.has_minutes or (lead == "sure" and ends_phrase)
    return bool(dial.mark) or (is_shaped and not read_unit(tokens, dial.end))


def _read_dial(tokens: Tokens, index: int) -> _Dial | None:
    start, offset = _phrase(tokens, index, "minutes_before_hour") or (index, 0)
    hour = _read_hour(tokens, start)
    if hour is None:
        return None
    minute, end = hour
    mark = tokens.continuing(end) if tokens.continues_with(end, "hour_marks") else ""
    end += bool(mark)
    past = _read_minutes(tokens, end, mark)
    key = tokens[start].key
    is_clock = bool(_CLOCK.fullmatch(key))
    return _Dial(
        minute=minute + offset + (past[1] if past else 0),
        end=past[0] if past else end,
        mark=mark,
        has_minutes=bool(past) or is_clock,
        is_sure=":" in key or bool(offset) or mark in tokens.language.words("o_clock"),
        is_spoken=not (is_clock or (mark and tokens[start].is_number)),
    )


def _read_hour(tokens: Tokens, index: int) -> tuple[int, int] | None:
    """The minute of the day, and where it ends."""
    key = tokens[index].key
    if not key.isdecimal() and (clock := _CLOCK.fullmatch(key)):
        return int(clock["hour"]) * 60 + int(clock["minute"]), index + 1
    hour = read_numeral(tokens, index)
    if hour is None or hour.form is Form.ORDINAL or hour.value > 24:
        return None
    is_whole = hour.value in range(25) or (hour.value % 1 == HALF and hour.end > index + 2)
    return (int(hour.value * 60), hour.end) if is_whole else None  # Las ocho y media.


def _read_minutes(tokens: Tokens, index: int, mark: str) -> tuple[int, int] | None:
    """Where the minutes after an hour end, and how many they are."""
    if found := _following(tokens, index, "minutes_after_hour"):
        return found
    minutes = read_numeral(tokens, index) if mark and tokens.continuing(index) else None
    if minutes is None or minutes.form is not Form.CARDINAL or minutes.value not in range(60):
        return None
    # Not the count in "um 20 Uhr 30 Menschen".
    word = tokens[minutes.end]
    counts = tokens.continuing(minutes.end) and word.is_capitalised and not tokens.attached(index)
    is_zone = word.key in tokens.language.meanings("time_zones")
    if len(tokens[index].key) == 1 or (counts and not is_zone):
        return None
    return minutes.end, int(minutes.value)


def _phrase(tokens: Tokens, index: int, table: str) -> tuple[int, int] | None:
    """Where a phrase of the table ends, and the minutes that it means."""
    found = phrase_table(tokens.language, table).starting(tokens, index)
    return (found[0].end, int(found[1])) if found else None


def _following(tokens: Tokens, index: int, table: str) -> tuple[int, int] | None:
    return _phrase(tokens, index, table) if tokens.continuing(index) else None


def _time(tokens: Tokens, span: Span, minutes: list[int]) -> Quantity:
    readings = tuple(Moment(minute=minute % _DAY) for minute in minutes)
    if zone := tokens.language.meanings("time_zones").get(tokens.continuing(span.end)):
        return Quantity(Kind.TIME, Span(span.first, span.end + 1), readings, qualifier=zone)
    return Quantity(Kind.TIME, span, readings)
