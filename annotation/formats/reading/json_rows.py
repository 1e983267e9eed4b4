"""Rows of JSON, one at a time: JSON Lines, an array, or the `samples` of a FaithBench batch."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from annotation.formats.errors import FileError
from annotation.records import limits
from annotation.wording import quoted
from pipeline.errors import NehrError

_SPACE = re.compile(r"[ \t\r\n\ufeff\x1a]*")  # Joined files have a byte-order mark inside.
_RISKY_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.NESTING} levels"
_LOOKAHEAD = 16  # More than the longest literal or escape that the end of a chunk can cut.


def _finite(text: str) -> float | None:
    """NaN is how pandas and Python write a missing value."""
    number = float(text)
    if math.isinf(number):
        raise NehrError(f"the number {quoted(text)} is out of range")
    return None if math.isnan(number) else number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = dict(pairs)
    if len(keys) < len(pairs):
        for key, value in pairs:
            if keys[key] != value:
                raise NehrError(f"the key {quoted(key)} is given twice, with different values")
    return keys


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, object_pairs_hook=_object)


def parse_json(text: str) -> Any:
    """One value, under the same rules as a file's. Raises ValueError if it is not JSON."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise NehrError(_TOO_DEEP) from None
    _check(value, text)
    return value


class JsonRows:
    """Yields the location and the value of each row."""

    def __init__(self, name: str, chunks: Iterable[str]) -> None:
        self.name = name
        self.in_array = False
        self._chunks = iter(chunks)
        self._buffer = ""
        self._at = 0
        self._line = 1
        self._count = 0

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        while start := self._peek():
            if start == "[":
                yield from self._array("row")
            elif start == "{" and self._count == 0:
                yield from self._first_object()
            else:
                self._count += 1
                location = self._location()
                yield location, self._value(location)

    def _first_object(self) -> Iterator[tuple[str, Any]]:
        """Key by key, since it may be a whole batch and not a row."""
        location, start = self._location(), self._count
        pairs: list[tuple[str, Any]] = []
        size = 0
        for _ in self._members("}"):
            key = self._value(location) if self._peek() == '"' else self._expect('"')
            self._expect(":")
            if self._peek() == "[" and key == "samples" and not _has_text(pairs):
                self.in_array = True
                yield from self._array("sample")
                continue
            pairs.append((key, self._value(location, key)))
            size += len(str(pairs[-1]))
            if size > limits.ROW:
                raise FileError(location, limits.ROW_TOO_LONG)
        if self._count == start and not self.in_array:
            self._count += 1
            try:
                row = _object(pairs)
            except NehrError as error:
                raise FileError(location, error) from None
            yield location, row

    def _array(self, noun: str) -> Iterator[tuple[str, Any]]:
        self.in_array = True
        for _ in self._members("]"):
            self._count += 1
            location = f"{self.name}, {noun} {self._count} (line {self._line})"
            yield location, self._value(location)

    def _members(self, closer: str) -> Iterator[None]:
        """Stops before each member of the array or object that starts here."""
        line = self._line
        self._advance(self._at + 1)
        while self._peek() != closer:
            yield
            if self._peek() != closer:
                self._expect(",", f'"," or "{closer}"', line if closer == "}" else None)
        self._advance(self._at + 1)

    def _value(self, location: str, key: str | None = None) -> Any:
        try:
            value, end = self._decode()
            _check(value, self._buffer[self._at : end], key)
        except json.JSONDecodeError as error:
            raise FileError(location, self._syntax_fault(error)) from None
        except RecursionError:
            raise FileError(location, _TOO_DEEP) from None
        except ValueError:
            raise FileError(location, "a number has too many digits") from None
        except FileError:
            raise
        except NehrError as error:
            raise FileError(location, error) from None
        self._advance(end)
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos + _LOOKAHEAD > len(self._buffer)
                if not (near_end or error.msg.startswith("Unterminated")) or not self._more():
                    raise
            else:
                if end + _LOOKAHEAD <= len(self._buffer) or not self._more():
                    return value, end

    def _more(self) -> bool:
        """Doubles what is held of the current value, so that a long one takes linear time."""
        held = len(self._buffer) - self._at
        if held > limits.ROW:
            raise FileError(self._location(), limits.ROW_TOO_LONG)
        chunks, length = [], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            length += len(chunk)
            if length > min(held, limits.ROW - held):
                break
        if length:
            self._buffer, self._at = "".join([self._buffer[self._at :], *chunks]), 0
        return length > 0

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._buffer):
                return self._buffer[self._at]
            if not self._more():
                return ""

    def _expect(self, character: str, wanted: str = "", line: int | None = None) -> str:
        if (found := self._peek()) != character:
            what = f"found {quoted(found)}" if found else "the file ends"
            wanted = wanted or {'"': "a key in double quotes"}.get(character, f'"{character}"')
            location = f"{self.name}, line {line or self._line}"
            raise FileError(location, f"this is not valid JSON (expected {wanted}, but {what})")
        self._advance(self._at + 1)
        return found

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _location(self) -> str:
        return f"{self.name}, line {self._line}"

    def _syntax_fault(self, error: json.JSONDecodeError) -> str:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if cause.startswith("Invalid control"):
            cause = "a string is not closed, or has a raw line break or tab"
        after = self._buffer[max(self._at, error.pos - 25) : error.pos].strip()
        found = self._buffer[error.pos : error.pos + 25].partition("\n")[0].strip()
        where = f" after {quoted(after)}" if after else found and f" at {quoted(found)}"
        return f"this is not valid JSON ({cause[0].lower()}{cause[1:]}{where})"


def _has_text(pairs: list[tuple[str, Any]]) -> bool:
    return any(key in ("source", "summary") for key, _ in pairs)


def _check(value: Any, text: str, key: str | None = None) -> None:
    """Refuses what is too deep, or what no database can store. Its text rules out most rows.

    With a `key`, the value is one of a row's and not the whole row.
    """
    depth = int(key is not None)
    if (
        isinstance(value, dict | list)
        and text.count("[") + text.count("{") + depth > limits.NESTING
    ):
        level = [value]
        for _ in range(limits.NESTING - depth):
            level = [
                child
                for parent in level
                for child in (parent.values() if type(parent) is dict else parent)
                if type(child) is dict or type(child) is list
            ]
        if level:
            raise NehrError(_TOO_DEEP)
    if _RISKY_ESCAPE.search(text):
        _check_characters(value, key or "")


def _check_characters(value: Any, key: str = "") -> None:
    if isinstance(value, dict):
        for name, part in value.items():
            _check_characters(name, name)
            _check_characters(part, name)
    elif isinstance(value, list):
        for part in value:
            _check_characters(part, key)
    elif isinstance(value, str):
        check_storable(value, quoted(key) if key else "the text")


def check_storable(text: str, what: str) -> None:
    if found := _UNSTORABLE.search(text):
        kind = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise NehrError(
            f"{what} has {kind} (\\u{ord(found[0]):04x}) at offset {found.start()}, "
            "which text can't hold"
        )
