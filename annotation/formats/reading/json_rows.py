"""Rows of JSON, one at a time: JSON Lines, an array, or the `samples` of a FaithBench batch."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

from annotation.formats.errors import FileError
from annotation.records import limits
from annotation.wording import quoted
from pipeline.errors import NehrError
from pipeline.storable import UNSTORABLE

JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\[\s*\]\s*$)')

_SPACE = re.compile(r"[ \t\r\n\ufeff\x1a]*")  # Joined files have a byte-order mark inside.
_RISKY_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_KEYED_OBJECT = re.compile(r":\s*\{")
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
        return _checked(_DECODER.decode(text), text)
    except RecursionError:
        raise NehrError(_TOO_DEEP) from None


class JsonRows:
    """Yields the location and the value of each row."""

    def __init__(self, name: str, chunks: Iterable[str]) -> None:
        self.name, self._in_array = name, False
        self._chunks, self._buffer, self._at = iter(chunks), "", 0
        self._line, self._count, self._location = 1, 0, name

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        try:
            while start := self._peek():
                self._location = f"{self.name}, line {self._line}"
                if start == "[":
                    yield from self._array("row")
                elif start == "{" and not self._count:
                    yield from self._first_object()
                else:
                    yield self._location, self._value()
                self._count += start != "["
        except FileError:
            raise
        except json.JSONDecodeError as error:
            raise FileError(self._location, self._syntax_fault(error)) from None
        except (NehrError, RecursionError, ValueError) as error:
            causes = {RecursionError: _TOO_DEEP, ValueError: "a number has too many digits"}
            raise FileError(self._location, causes.get(type(error), error)) from None

    def _first_object(self) -> Iterator[tuple[str, Any]]:
        """Key by key, since it may be a whole batch and not a row."""
        pairs: list[tuple[str, Any]] = []
        size = 0
        for _ in self._members("}"):
            key = self._value() if self._peek() == '"' else self._expect('"', "a key in quotes")
            self._expect(":", '":"')
            is_list = key == "samples" and self._peek() == "["
            if is_list and not {"source", "summary"} & dict(pairs).keys():
                yield from self._array("sample")
                continue
            pairs.append((key, self._value(key)))
            size += len(str(pairs[-1]))
            if size > limits.ROW:
                raise NehrError(limits.ROW_TOO_LONG)
        if not self._in_array:
            yield self._location, _object(pairs)

    def _array(self, noun: str) -> Iterator[tuple[str, Any]]:
        self._in_array = True
        for _ in self._members("]"):
            self._count += 1
            self._location = f"{self.name}, {noun} {self._count} (line {self._line})"
            yield self._location, self._value()

    def _members(self, closer: str) -> Iterator[None]:
        """Stops before each member of the array or object that starts here."""
        self._advance(self._at + 1)
        while self._peek() != closer:
            yield
            if self._peek() != closer:
                self._expect(",", f'"," or "{closer}"')
        self._advance(self._at + 1)

    def _value(self, key: str = "") -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
                if end + _LOOKAHEAD <= len(self._buffer) or not self._more():
                    break
            except json.JSONDecodeError as error:
                near_end = error.pos + _LOOKAHEAD > len(self._buffer)
                if not (near_end or error.msg.startswith("Unterminated")) or not self._more():
                    raise
        text = self._buffer[self._at : end]
        self._advance(end)
        return _checked({key: value}, f":{text}")[key] if key else _checked(value, text)

    def _more(self) -> bool:
        """Doubles what is held of the current value, so that a long one takes linear time."""
        held = len(self._buffer) - self._at
        if held > limits.ROW:
            raise NehrError(limits.ROW_TOO_LONG)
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
            if self._at < len(self._buffer) or not self._more():
                return self._buffer[self._at : self._at + 1]

    def _expect(self, character: str, wanted: str) -> str:
        if (found := self._peek()) != character:
            what = f"line {self._line} has {quoted(found)}" if found else "the file ends"
            raise NehrError(f"this is not valid JSON (expected {wanted}, but {what})")
        self._advance(self._at + 1)
        return found

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _syntax_fault(self, error: json.JSONDecodeError) -> str:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if cause.startswith("Invalid control"):
            cause = "a string is not closed, or has a raw line break or tab"
        after = self._buffer[max(self._at, error.pos - 25) : error.pos].strip()
        found = self._buffer[error.pos : error.pos + 25].partition("\n")[0].strip()
        where = f" after {quoted(after)}" if after else found and f" at {quoted(found)}"
        return f"this is not valid JSON ({cause[0].lower()}{cause[1:]}{where})"


def _checked(value: Any, text: str) -> Any:
    """Its text shows that most rows need no closer look."""
    escapes = bool(_RISKY_ESCAPE.search(text))
    # A level is a list, an object in a list, or an object under a key.
    if escapes or 2 * text.count("[") + len(_KEYED_OBJECT.findall(text)) >= limits.NESTING:
        check_storable(value, "the text", texts=escapes)
    return value


def check_storable(value: Any, what: str, depth: int = 0, *, texts: bool = True) -> None:
    """Refuses what is too deep and, with `texts`, the characters that no database can store."""
    if type(value) is str and (found := UNSTORABLE.search(value)):
        kind = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        where = f"(\\u{ord(found[0]):04x}) at offset {found.start()}"
        raise NehrError(
            f"{quoted(what) if depth else what} has {kind} {where}, which text can't hold"
        )
    if type(value) in (dict, list):
        if depth == limits.NESTING:
            raise NehrError(_TOO_DEEP)
        for key, part in value.items() if type(value) is dict else zip(repeat(what), value):
            if texts:
                check_storable(key, key, depth + 1)
            if texts or type(part) is dict or type(part) is list:
                check_storable(part, key, depth + 1, texts=texts)
