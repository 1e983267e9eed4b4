"""What the reader of each format is given: one file, and how its user wants it read."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from annotation.formats.errors import FileError
from annotation.formats.reading.columns import (
    Columns,
    Field,
    Overrides,
    assign_columns,
    missing_column,
)
from annotation.formats.reading.files import InputFile, is_zip
from annotation.formats.reading.layouts import Layout
from annotation.formats.reading.rows import language_cell, read_row
from annotation.formats.reading.text import Text
from annotation.records.types import Record
from annotation.wording import quoted
from pipeline.errors import NehrError

_HEAD = 1 << 16


@dataclass
class Input:
    file: InputFile
    encoding: str
    format: str
    """The one that the user named, if any."""
    overrides: Overrides
    keep_empty: bool
    layouts: list[Layout]
    """A reader adds one for each table that it reads, and to `skipped` those it passes over."""
    skipped: list[str]

    def __post_init__(self) -> None:
        self._assign = lru_cache(maxsize=256)(partial(assign_columns, overrides=self.overrides))

    @cached_property
    def text(self) -> Text:
        if is_zip(self.file):
            raise FileError(self.file.name, "it is not text")
        return Text(self.file, self.encoding)

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its format."""
        head = self.text.start(_HEAD)
        if not head.strip() and len(head) < _HEAD:
            raise FileError(self.file.name, "it is empty")
        return head

    def columns(self, layout: Layout, names: tuple[str, ...]) -> Columns:
        if len(layout.columns) < 200 and names != tuple(layout.columns):
            layout.columns = list(dict.fromkeys([*layout.columns, *names]))
        columns = self._assign(names)
        if columns.fields != layout.fields:
            _check_same_meaning(layout, columns)
            layout.fields = columns.fields | layout.fields
        layout.system = columns.system or layout.system
        if Field.SOURCE not in columns.fields:
            raise missing_column(Field.SOURCE, names, self.overrides)
        return columns

    def record(
        self, layout: Layout, row: dict[str, Any], columns: Columns, location: str
    ) -> Record:
        record = read_row(row, columns, location, keep_empty=self.keep_empty)
        if not record.document.language and (cell := language_cell(row, columns)):
            layout.unknown_languages[cell] += 1
        return record

    def check_overrides(self, layout: Layout) -> None:
        for field, column in self.overrides.items():
            if column and field not in layout.fields:
                raise missing_column(field, layout.columns, self.overrides)


def _check_same_meaning(layout: Layout, columns: Columns) -> None:
    """In XSum's layout `summary` is the reference, so rows must agree on whether they are in it."""
    earlier = {column: field for field, column in layout.fields.items()}
    for field, column in columns.fields.items():
        if earlier.get(column, field) is not field:
            raise NehrError(
                f"{quoted(column)} would be the {field} here, but the {earlier[column]} in earlier "
                f"rows. Say which: --map {field}={column} or --map {earlier[column]}={column}"
            )
