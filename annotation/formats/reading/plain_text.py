"""A file that is one document."""

from collections.abc import Iterator

from annotation.formats.errors import FileError, located
from annotation.formats.reading import delimited
from annotation.formats.reading.inputs import Input
from annotation.formats.reading.layouts import PLAIN_TEXT, Layout
from annotation.records import limits
from annotation.records.codec import read_value
from annotation.records.types import DocumentRecord, Record
from annotation.records.values import Name


def fits(given: Input) -> bool:
    return given.file.suffix == ".txt" and not delimited.starts_with_header(given)


def read(given: Input) -> Iterator[Record]:
    text = given.text
    source = text.start(limits.SOURCE + 1)
    if len(source) > limits.SOURCE:
        cause = f"it is longer than the limit for a source, {limits.SOURCE:,} characters"
        raise FileError(text.name, cause)
    if not source.strip():
        raise FileError(text.name, "it is empty")
    with located(text.name):
        key = read_value({"id": given.file.id}, "id", Name)
    given.layouts.append(Layout(text.name, PLAIN_TEXT, text.encoding, 1, mappable=False))
    yield Record(DocumentRecord(key or None, source), location=text.name)
