"""JSON Lines and JSON arrays. A row is native unless it has the shape of another format."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from annotation.formats.errors import located
from annotation.formats.reading import delimited
from annotation.formats.reading.inputs import Input
from annotation.formats.reading.json_rows import JsonRows
from annotation.formats.reading.layouts import Layout
from annotation.formats.reading.text import Text
from annotation.records.types import Record
from annotation.wording import quoted
from pipeline.errors import NehrError

START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\[\s*\]\s*$)')
_LINE = re.compile(r'\A\s*[\[{]|^[ \t\[]*\{\s*"', re.MULTILINE)  # Broken, or below a comment.


class RowShape(NamedTuple):
    title: str
    fits: Callable[[Any], bool]
    reader: Callable[[Text], Callable[[Any, str], Record]]
    """For a file, what reads each row at its location."""


def fits(given: Input) -> bool:
    if START.match(given.head):
        return True
    if given.file.suffix == ".txt":
        return False
    dialect = delimited.sniff(given.head, given.overrides)
    return not dialect or (not dialect.header.fields and bool(_LINE.search(given.head)))


def read(shapes: Mapping[str, RowShape], given: Input) -> Iterator[Record]:
    text, named = given.text, shapes.get(given.format)
    layout = Layout(text.name, "JSON Lines", text.encoding)
    given.layouts.append(layout)
    rows, reader = JsonRows(text.name, text.chunks()), cache(lambda shape: shape.reader(text))
    allowed = [shape for name, shape in shapes.items() if given.format in ("", name)]
    for location, row in rows:
        with located(location):
            if shape := next((shape for shape in allowed if shape.fits(row)), None):
                layout.format, layout.mappable = shape.title, False
                record = reader(shape)(row, location)
            elif named:
                raise NehrError(f"it doesn't have the keys of a row in a {named.title}")
            elif isinstance(row, dict):
                layout.format = "JSON array" if rows.in_array else "JSON Lines"
                record = given.record(layout, row, given.columns(layout, tuple(row)), location)
            else:
                raise NehrError(f'{quoted(row)} is no row: each must be an object with a "source"')
        layout.rows += 1
        yield record
    layout.check_not_empty()
    if layout.mappable:
        with located(text.name):
            given.check_overrides(layout)
