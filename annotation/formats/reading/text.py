"""Bytes to text, in whichever encoding they were saved. Line ends are left as they are."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, filterfalse
from typing import IO

from annotation.formats.errors import FileError
from annotation.formats.reading.files import InputFile
from annotation.records import limits

CHUNK = 1 << 18

_WINDOWS = "Windows-1252"
_DOCUMENTED = {
    **{"utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "UTF-16", "utf-32": "UTF-32"},
    **{"utf-16-le": "UTF-16-LE", "utf-16-be": "UTF-16-BE", "cp1252": _WINDOWS},
}
"""Python's names, and those that messages show."""
# Accented letters, punctuation, emoji or a word of another script. Windows-1252 text has none
# of these byte sequences, though a letter before a closing quote can pass as other UTF-8.
_SURELY_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x84][\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}"
    rb"|(?:[\xc4-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)
_ADVICE = "Save it as UTF-8, or give the command its encoding with --encoding"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)")


class Text:
    """A text file, which each iteration reads anew. With no `encoding`, that is detected."""

    def __init__(self, file: InputFile, encoding: str = "") -> None:
        self.file = file
        self.name = file.name
        self.encoding = encoding or _detected(file)
        self._is_stated = bool(encoding)

    def chunks(self) -> Iterator[str]:
        line, decoder = 1, codecs.getincrementaldecoder(self.encoding)()
        with self.file.open() as stream:
            for number, data in enumerate(chain(_pieces(stream), [b""])):
                chunk = self._decode(decoder, data, line)
                if "\0" in chunk:
                    line += chunk.count("\n", 0, chunk.index("\0"))
                    raise self._error(line, "it has a NUL character, which text can't hold")
                yield chunk if number else chunk.lstrip("\ufeff")
                line += chunk.count("\n")

    def lines(self) -> Iterator[str]:
        number, rest = 1, ""
        for chunk in self.chunks():
            rest += chunk
            # A carriage return at the very end may be half of CRLF.
            end = max(rest.rfind("\n"), rest.rfind("\r", 0, -1)) + 1
            lines = _LINE.findall(rest, 0, end)
            yield from lines
            number, rest = number + len(lines), rest[end:]
            if len(rest) > limits.ROW:
                raise self._error(number, limits.ROW_TOO_LONG)
        if rest:
            yield rest

    def start(self, length: int) -> str:
        """Its first `length` characters."""
        text = ""
        for chunk in self.chunks():
            text += chunk
            if len(text) >= length:
                break
        return text[:length]

    def _decode(self, decoder: codecs.IncrementalDecoder, data: bytes, line: int) -> str:
        """Windows-1252 would take nearly any bytes, so UTF-8 among them is looked for."""
        if self.encoding == _WINDOWS and not self._is_stated and _SURELY_UTF8.search(data):
            deque(Text(self.file, "UTF-8").chunks(), 0)  # Names the first byte that is not.
            raise self._error(line, f"its encoding can't be told. {_ADVICE}")
        try:
            return decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            cause = f"byte {error.object[error.start]:#04x} is not {self.encoding}"
            raise self._error(
                line, f"{cause}: the file is damaged or mixes encodings. {_ADVICE}"
            ) from None
        except UnicodeError as error:
            raise self._error(line, f"it is not {self.encoding} ({error}). {_ADVICE}") from None

    def _error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}", cause)


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")


def _detected(file: InputFile) -> str:
    with file.open() as stream:
        sample = stream.read(CHUNK)
        if sample.isascii():  # Which tells nothing, and the first accent may come late.
            sample += next(filterfalse(bytes.isascii, _pieces(stream)), b"")
        is_whole = not stream.read(1)
    with suppress(UnicodeDecodeError):
        if "\0" not in codecs.getincrementaldecoder("UTF-8")().decode(sample, final=is_whole):
            return "UTF-8"
    import chardet  # Its models take 30 MB, which a site that reads only UTF-8 is spared.

    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_DOCUMENTED, compat_names=False
    )
    return _DOCUMENTED[found["encoding"] or "cp1252"]
