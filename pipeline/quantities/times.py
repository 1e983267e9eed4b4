"""Times of day: 21:30, 9.30pm, nine o'clock, half past nine, noon, 0930 GMT."""

import re
from functools import cache

from pipeline.languages import Language
from pipeline.quantities.numerals import Form, read_numeral
from pipeline.quantities.units import read_unit
from pipeline.quantities.values import Kind, Moment, Quantity
from pipeline.tokens import Span, Tokens

_CLOCK = re.compile(r"(?P<hour>[01]?\d|2[0-4])[:.]?(?P<minute>[0-5]\d)(?::00)?")
_NOON, _DAY = 12 * 60, 24 * 60
_NAMED = {"noon": _NOON, "midday": _NOON, "midnight": 0}
_MINUTES = {"five": 5, "ten": 10, "quarter": 15, "twenty": 20, "half": 30}
_HALVES = {
    ("am",): 0,
    ("pm",): _NOON,
    ("noon",): _NOON,
    ("midnight",): 0,
    ("in", "the", "morning"): 0,
    ("in", "the", "afternoon"): _NOON,
    ("in", "the", "evening"): _NOON,
}
_NIGHT_HOURS = range(7 * 60, _NOON)
"""Eleven at night is 11pm; two at night is not 2pm."""
_O_CLOCK = ("o'clock", "oclock")
TIME_OPENERS = frozenset(_NAMED)


def read_time(tokens: Tokens, index: int) -> Quantity | None:
    key = tokens[index].key
    if key in _NAMED:
        return _time(tokens, Span(index, index + 1), [_NAMED[key]])
    is_on_the_clock = "." in key or (key == "quarter" and tokens.continuing(index + 1) == "to")
    is_after_at = (
        tokens.preceding(index) == "at" and is_on_the_clock and not read_unit(tokens, index + 1)
    )
    is_marked = is_after_at or ":" in key
    if not is_marked and _markers(tokens.language).isdisjoint(tokens.keys[index + 1 : index + 6]):
        return None
    face = _read_face(tokens, index)
    if face is None:
        return None
    minute, end, is_certain = face
    is_certain = is_certain or is_marked
    if tokens.continuing(end) in _O_CLOCK:
        end, is_certain = end + 1, True
    if half := _read_half_of_day(tokens, end):
        return _time(tokens, Span(index, half[1]), [minute % _NOON + half[0]])
    is_at_night = (tokens.continuing(end), tokens.continuing(end + 1)) == ("at", "night")
    if is_at_night and minute in _NIGHT_HOURS and (is_certain or tokens.preceding(index) == "at"):
        return _time(tokens, Span(index, end + 2), [minute + _NOON])
    has_zone = tokens.continuing(end) in tokens.language.meanings("time_zones")
    if not (is_certain or (has_zone and len(key) > 2 and tokens[index].is_number)):
        return None
    is_24_hour = has_zone or key.startswith("0") or minute >= _NOON + 60
    minutes = [minute] if is_24_hour else [minute, minute + _NOON]
    return _time(tokens, Span(index, end), minutes)


@cache
def _markers(language: Language) -> frozenset[str]:
    """A time with no colon has one of these words."""
    halves = (words[-1] for words in _HALVES)
    return frozenset((*language.meanings("time_zones"), *_O_CLOCK, "past", "night", *halves))


def _read_face(tokens: Tokens, index: int) -> tuple[int, int, bool] | None:
    """The minute of the day, where it ends, and whether it can only be a time."""
    key = tokens[index].key
    if clock := _CLOCK.fullmatch(key):
        return int(clock["hour"]) * 60 + int(clock["minute"]), index + 1, False
    # "Five to ten" is more often a range than a time.
    sign = {"past": 1, "to": -(key == "quarter")}.get(tokens.continuing(index + 1), 0)
    offset = sign * _MINUTES.get(key, 0)
    hour = read_numeral(tokens, index + 2 if offset else index)
    if hour is None or hour.form is not Form.CARDINAL or hour.value not in range(1, 13):
        return None
    return int(hour.value) * 60 + offset, hour.end, offset > 0


def _read_half_of_day(tokens: Tokens, index: int) -> tuple[int, int] | None:
    for words, start in _HALVES.items():
        if all(tokens.continuing(index + n) == word for n, word in enumerate(words)):
            return start, index + len(words)
    return None


def _time(tokens: Tokens, span: Span, minutes: list[int]) -> Quantity:
    readings = tuple(Moment(minute=minute % _DAY) for minute in minutes)
    if zone := tokens.language.meanings("time_zones").get(tokens.continuing(span.end)):
        return Quantity(Kind.TIME, Span(span.first, span.end + 1), readings, qualifier=zone)
    return Quantity(Kind.TIME, span, readings)
