"""Typed values of a row's keys. A wrong one is an error that names its key."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from annotation.formats import limits
from annotation.records.types import Person, Span
from annotation.wording import quoted
from pipeline.errors import NehrError

Keys = Mapping[str, Any]
_Part = TypeVar("_Part")
_LARGEST = 2**31 - 1  # Of an integer column.


def text(keys: Keys, key: str, limit: int = limits.ROW) -> str:
    value = keys.get(key)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise _wrong(key, value, "text")
    if len(value) > limit:
        raise NehrError(f"{quoted(key)} has {len(value):,} characters, and the limit is {limit:,}")
    return value


def name(keys: Keys, key: str, limit: int = limits.NAME) -> str:
    """Without the spaces around it, which would make two names of one."""
    return typed(keys, key, limit).strip()


def typed(keys: Keys, key: str, limit: int = limits.ROW) -> str:
    """Text, or a number as it would be typed: 7 and 7.0 are both "7"."""
    value = keys.get(key)
    if type(value) is float and value.is_integer():
        value = int(value)
    return text({key: str(value) if type(value) in (int, float) else value}, key, limit)


def count(keys: Keys, key: str) -> int | None:
    value = keys.get(key)
    digits = type(value) is str and value.isdecimal() and len(value) < 11
    if value is not None and (digits or (type(value) is float and value.is_integer())):
        value = int(value)
    if value is None or (type(value) is int and 0 <= value <= _LARGEST):
        return value
    raise _wrong(key, value, f"a whole number from 0 to {_LARGEST:,}")


def required_count(keys: Keys, key: str) -> int:
    value = count(keys, key)
    if value is None:
        raise NehrError(f"{quoted(key)} is missing")
    return value


def number(keys: Keys, key: str, low: float = -1e300, high: float = 1e300) -> float | None:
    value = keys.get(key)
    if value is None:
        return None
    if type(value) not in (int, float) or not low <= value <= high:
        raise _wrong(key, value, f"a number from {low:g} to {high:g}" if high < 1e9 else "a number")
    return float(value)


def chance(keys: Keys, key: str) -> float | None:
    value = number(keys, key, 0, 1)
    if value == 0:
        raise _wrong(key, value, "above 0")
    return value


def flag(keys: Keys, key: str, default: bool = False) -> bool:
    value = keys.get(key)
    if value is None:
        return default
    if not isinstance(value, bool):
        raise _wrong(key, value, "true or false")
    return value


def choice(keys: Keys, key: str, options: Iterable[str]) -> str:
    """In any letter case. Empty where it is absent."""
    value = text(keys, key).strip().lower()
    for option in options if value else [""]:
        if option.lower() == value:
            return str(option)
    raise _wrong(key, keys[key], f"one of {', '.join(options)}")


def moment(keys: Keys, key: str) -> datetime:
    try:
        value = datetime.fromisoformat(text(keys, key))
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise _wrong(key, keys.get(key), "a date and time in ISO 8601") from None


def texts(keys: Keys, key: str, limit: int = limits.NAME) -> tuple[str, ...]:
    values = keys.get(key)
    if values is None:
        return ()
    if not isinstance(values, list) or not all(isinstance(v, str) and v for v in values):
        raise _wrong(key, values, "a list of names")
    return tuple(text({key: value}, key, limit) for value in values)


def mapping(keys: Keys, key: str) -> dict[str, Any]:
    value = keys.get(key)
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise _wrong(key, value, "an object")
    return value


def parts(keys: Keys, key: str, noun: str, read: Callable[[Keys], _Part]) -> tuple[_Part, ...]:
    """Each object of a list. A fault in one is prefixed with its noun and number."""
    values = keys.get(key)
    if values is None:
        return ()
    if not isinstance(values, list):
        raise _wrong(key, values, "a list")
    found = []
    for index, value in enumerate(values, 1):
        try:
            if not isinstance(value, dict):
                raise NehrError(f"{quoted(value)} must be an object with named keys")
            found.append(read(value))
        except NehrError as error:
            raise NehrError(f"{noun} {index}: {error}") from None
    return tuple(found)


def person(keys: Keys, key: str) -> Person:
    """The name is spelt as Django spells a username, so that it finds that person's account."""
    found = name({key: unicodedata.normalize("NFKC", typed(keys, key))}, key, limits.PERSON)
    if not found:
        raise NehrError(f"{quoted(key)} is missing")
    return Person(found, flag(keys, "simulated"))


def span(keys: Keys, prefix: str, within: str, noun: str, quote_key: str = "") -> Span | None:
    """The offsets `<prefix>start` and `<prefix>end`, checked against the text that they cut."""
    start_key, end_key = prefix + "start", prefix + "end"
    start, end = keys.get(start_key), keys.get(end_key)
    if start is None and end is None:
        return None
    if not (type(start) is int and type(end) is int and 0 <= start < end <= len(within)):
        start, end = required_count(keys, start_key), required_count(keys, end_key)
        if not start < end <= len(within):
            raise NehrError(
                f'the offsets "{start_key}" {start} and "{end_key}" {end} are no span of the '
                f"{noun}, which has {len(within)} characters"
            )
    if keys.get(quote_key) is not None and quote_key:
        quote = keys[quote_key]
        if quote != within[start:end] and typed(keys, quote_key) != within[start:end]:
            raise NehrError(
                f'"{quote_key}" is {quoted(quote)}, but the {noun} has {quoted(within[start:end])} '
                f"at offsets {start} to {end}. Offsets count code points from 0, end excluded"
            )
    return Span(start, end)


def _wrong(key: str, value: object, wanted: str) -> NehrError:
    return NehrError(f"{quoted(key)} is {quoted(value)}, but must be {wanted}")
