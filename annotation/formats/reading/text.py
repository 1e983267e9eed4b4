"""Bytes to text, in whichever encoding they were saved. Line ends are left as they are."""

import codecs
import re
from collections.abc import Iterator

from annotation.formats import limits
from annotation.formats.errors import FileError
from annotation.formats.reading.files import InputFile

CHUNK = 1 << 18

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_WINDOWS = "Windows-1252"
# Accented letters, punctuation, emoji or a word of another script. Windows-1252 text has none
# of these byte sequences, though a letter before a closing quote can pass as other UTF-8.
_SURELY_UTF8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x84][\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}"
    rb"|(?:[\xc4-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)")


class Text:
    """A text file. Each iteration reads it anew, and `encoding` is known once it has been read."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.name = file.name
        self.encoding = "UTF-8"

    def chunks(self) -> Iterator[str]:
        line = 1
        decoder = None
        with self.file.open() as stream:
            data, first = stream.read(CHUNK), True
            while data or decoder:
                # ASCII is the same in UTF-8 and Windows-1252, so the choice waits for other bytes.
                if decoder is None and (encoding := _encoding(data, first)):
                    self.encoding, decoder = encoding, codecs.getincrementaldecoder(encoding)()
                chunk = self._decode(decoder, data, line) if decoder else data.decode("ascii")
                if "\0" in chunk:
                    line += chunk.count("\n", 0, chunk.index("\0"))
                    raise self._error(line, "it has a NUL character, which text can't hold")
                yield chunk.lstrip("\ufeff") if first else chunk
                if not data:
                    return
                line += chunk.count("\n")
                data, first = stream.read(CHUNK), False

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
        if self.encoding == _WINDOWS and (found := _SURELY_UTF8.search(data)):
            line += data.count(b"\n", 0, found.start())
            raise self._error(line, f"the file mixes UTF-8 and {_WINDOWS}. Save it as UTF-8")
        try:
            return decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            cause = f"byte {error.object[error.start]:#04x} is not {self.encoding}"
            raise self._error(
                line, f"{cause}: the file is damaged or mixes encodings. Save it as UTF-8"
            ) from None

    def _error(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}", cause)


def _encoding(data: bytes, first: bool) -> str | None:
    if first and (wide := _marked_or_wide(data)):
        return wide
    if data.isascii():
        return None
    try:
        codecs.getincrementaldecoder("UTF-8")().decode(data, final=len(data) < CHUNK)
    except UnicodeDecodeError:
        return "UTF-8" if _SURELY_UTF8.search(data) else _WINDOWS
    return "UTF-8"


def _marked_or_wide(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows by the zero half of each Latin letter.
    head = data[:200]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 4:
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    return None
