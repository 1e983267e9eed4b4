"""Any input to records, a row at a time. The format is told from the content."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from annotation.formats import snapshot
from annotation.formats.errors import FileError, located
from annotation.formats.reading import delimited, faithbench, files, workbooks
from annotation.formats.reading.columns import (
    Columns,
    Field,
    Overrides,
    assign_columns,
    missing_column,
)
from annotation.formats.reading.files import InputFile
from annotation.formats.reading.json_rows import JsonRows
from annotation.formats.reading.layouts import PLAIN_TEXT, Layout
from annotation.formats.reading.rows import language_cell, read_row, with_cells_parsed
from annotation.formats.reading.tables import TITLE_ROWS, Cells, Header, find_header, named_rows
from annotation.formats.reading.text import Text
from annotation.records import limits
from annotation.records.codec import read_value
from annotation.records.types import DocumentRecord, Person, Record
from annotation.records.values import Name
from annotation.wording import quoted
from pipeline.errors import NehrError

_JSON_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\[\s*\]\s*$)')
_JSON_LINE = re.compile(r'\A\s*[\[{]|^[ \t\[]*\{\s*"', re.MULTILINE)  # Broken, or below a comment.
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt", ".xlsx", ".xls", ".zip"}
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PAR1": "Parquet. Save it as JSON Lines or CSV",
    b"%PDF": "a PDF. Save its text as .txt",
    b"{\\rtf": "rich text. Save it as plain text",
}
_FORMATS = "JSON Lines, a JSON array, CSV, TSV, xlsx, .txt, FaithBench, or a folder or zip of these"
_HEAD = 1 << 16


def read_records(
    path: Path, overrides: Overrides | None = None, *, keep_empty: bool = False
) -> Iterator[Record]:
    """One record for each row of a file or folder, in order. A fault raises `FileError`."""
    return Reader(overrides, keep_empty=keep_empty).read(path)


class Reader:
    """Reads inputs, and keeps what it made of each in `layouts` and `skipped`.

    With `keep_empty`, a blank summary is a summary, rather than the sign of a row that has none.
    `language` is the code for the rows that state none, and `encoding` that of every text file.
    """

    def __init__(
        self,
        overrides: Overrides | None = None,
        *,
        keep_empty: bool = False,
        language: str = "",
        encoding: str = "",
    ) -> None:
        self.encoding = encoding
        self.language = language
        self.keep_empty = keep_empty
        self.overrides = overrides or {}
        self.layouts: list[Layout] = []
        self.skipped: list[str] = []
        self.snapshots: list[snapshot.SnapshotSettings] = []
        self._unpacked = 0
        self._assign = lru_cache(maxsize=256)(partial(assign_columns, overrides=self.overrides))

    def read(self, given: Path | InputFile) -> Iterator[Record]:
        for record in self._input(given):
            if self.language and not record.document.language:
                record = replace(record, document=replace(record.document, language=self.language))
            yield record

    def _input(self, given: Path | InputFile) -> Iterator[Record]:
        if isinstance(given, InputFile):
            yield from self._file(given)
        elif given.is_dir():
            yield from self._members(str(given), files.folder_files(given))
        elif given.is_fifo():
            with files.copied(files.on_disk(given)) as copy:
                yield from self._file(copy)
        else:
            yield from self._file(files.on_disk(given))

    def _members(self, name: str, members: list[InputFile]) -> Iterator[Record]:
        """A licence or a picture among the data is passed over, and listed."""
        by_path = {member.inner_path or "": member for member in members}
        if snapshot.is_snapshot(by_path):
            settings = snapshot.verify_snapshot(name, by_path, lambda path: by_path[path].opener())
            self.snapshots.append(settings)
            yield from self._text(Text(by_path[snapshot.DATA], "UTF-8"))
            return
        before = len(self.layouts)
        for member in members:
            if member.suffix in _DATA_SUFFIXES or self._looks_like_data(member):
                yield from self._file(member)
            else:
                self.skipped.append(member.name)
        if len(self.layouts) == before:
            raise FileError(name, f"it holds no file to import. Use {_FORMATS}")

    def _looks_like_data(self, file: InputFile) -> bool:
        try:
            head = Text(file, self.encoding).start(_HEAD)
        except FileError:
            return False
        dialect = delimited.sniff(head, self.overrides)
        is_table = dialect and delimited.is_table(head, dialect, self.overrides)
        return bool(is_table or _JSON_START.match(head))

    def _file(self, file: InputFile) -> Iterator[Record]:
        with file.open() as stream:
            magic = stream.read(8)
        for start, kind in _UNREADABLE.items():
            if magic.startswith(start):
                raise FileError(file.name, f"it is {kind}")
        if not magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._text(Text(file, self.encoding))
        elif file.zipped:
            with files.copied(file) as copy:
                yield from self._archive(copy)
        else:
            self._unpacked = 0
            yield from self._archive(file)

    def _archive(self, file: InputFile) -> Iterator[Record]:
        with files.open_zip(file) as archive:
            self._unpacked += files.unpacked_size(archive)
            files.check_unpacked(file.name, self._unpacked)
            if workbooks.is_workbook(archive):
                workbooks.check_cell_lengths(file.name, archive)
                yield from self._workbook(file)
            elif {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise FileError(file.name, "it is an Office file. Save it as .xlsx or .txt")
            elif file.zipped:
                raise FileError(file.name, "it is a zip inside a zip. Unpack the outer one first")
            else:
                yield from self._members(file.name, files.zip_files(file.name, archive))

    def _workbook(self, file: InputFile) -> Iterator[Record]:
        """Each sheet whose header names a source; failing that, the likeliest."""
        with workbooks.visible_sheets(file) as sheets:
            tables = []
            for sheet in sheets:
                name = f"{file.name}, sheet {quoted(sheet.title)}" if sheets[1:] else file.name
                top = list(islice(workbooks.sheet_rows(name, sheet), TITLE_ROWS))
                if header := find_header(top, self.overrides):
                    tables.append((name, header, sheet))
            if not tables:
                raise FileError(file.name, "it is empty")
            chosen = [table for table in tables if table[1].heads_sources(self.overrides)]
            chosen = chosen or [max(tables, key=lambda table: table[1].rank)]
            self.skipped += [table[0] for table in tables if table not in chosen]
            for name, header, sheet in chosen:
                rows = workbooks.sheet_rows(name, sheet)
                yield from self._table(Layout(name, "Excel sheet"), header, rows, ragged=True)

    def _text(self, text: Text) -> Iterator[Record]:
        head = text.start(_HEAD)
        if not head.strip() and len(head) < _HEAD:
            raise FileError(text.name, "it is empty")
        is_json = bool(_JSON_START.match(head))
        dialect = None if is_json else delimited.sniff(head, self.overrides)
        if not is_json and text.file.suffix == ".txt":
            if not (dialect and delimited.is_table(head, dialect, self.overrides)):
                yield self._plain_text(text)
                return
        elif dialect and not dialect.header.fields and _JSON_LINE.search(head):
            dialect = None
        if dialect is None:
            yield from self._json(text)
        elif not dialect.header.fields and text.file.suffix not in _DATA_SUFFIXES:
            cause = 'it has no header with a "source" column, and plain text must be named .txt'
            raise FileError(text.name, f"{cause}. Use {_FORMATS}")
        else:
            dialect = delimited.with_quoting(text, dialect)
            layout = Layout(text.name, dialect.description)
            yield from self._table(layout, dialect.header, delimited.cell_rows(text, dialect))
        self.layouts[-1].encoding = text.encoding

    def _plain_text(self, text: Text) -> Record:
        source = text.start(limits.SOURCE + 1)
        if len(source) > limits.SOURCE:
            cause = f"it is longer than the limit for a source, {limits.SOURCE:,} characters"
            raise FileError(text.name, cause)
        if source.isspace():
            raise FileError(text.name, "it is empty")
        with located(text.name):
            key = read_value({"id": text.file.id}, "id", Name)
        self.layouts.append(Layout(text.name, PLAIN_TEXT, text.encoding, 1, mappable=False))
        return Record(DocumentRecord(key or None, source), place=text.name)

    def _table(
        self, layout: Layout, header: Header, rows: Iterable[Cells], *, ragged: bool = False
    ) -> Iterator[Record]:
        self.layouts.append(layout)
        with located(f"{layout.name}, row {header.index + 1}"):
            names = header.distinct_names()
            columns = self._columns(layout, names)
            self._check_overrides(layout)
        for place, row in named_rows(layout.name, header, rows, ragged=ragged):
            unnamed = tuple(row)[len(names) :]
            if self.keep_empty and (column := columns.fields.get(Field.SUMMARY)):
                row[column] = "" if row.get(column) is None else row[column]
            with located(place):
                all_columns = replace(columns, others=columns.others + unnamed)
                cells = with_cells_parsed(row, columns)
                record = self._row(layout, cells, all_columns, place)
            layout.rows += 1
            yield record
        _check_not_empty(layout)

    def _json(self, text: Text) -> Iterator[Record]:
        layout = Layout(text.name, "JSON Lines")
        self.layouts.append(layout)
        rows = JsonRows(text.name, text.chunks())
        readers: list[Person] | None = None
        for place, row in rows:
            if faithbench.is_sample(row):
                if readers is None:
                    readers = faithbench.batch_readers(JsonRows(text.name, text.chunks()))
                layout.format, layout.mappable = "FaithBench batch", False
                with located(place):
                    record = faithbench.read_sample(row, readers, place)
            else:
                layout.format = "JSON array" if rows.in_array else "JSON Lines"
                with located(place):
                    record = self._json_row(layout, row, place)
            layout.rows += 1
            yield record
        _check_not_empty(layout)
        if layout.mappable:
            with located(text.name):
                self._check_overrides(layout)

    def _json_row(self, layout: Layout, row: Any, place: str) -> Record:
        if not isinstance(row, dict):
            raise NehrError(f'{quoted(row)} is no row: each must be an object with a "source"')
        return self._row(layout, row, self._columns(layout, tuple(row)), place)

    def _row(self, layout: Layout, row: dict[str, Any], columns: Columns, place: str) -> Record:
        record = read_row(row, columns, place, keep_empty=self.keep_empty)
        if not record.document.language and (cell := language_cell(row, columns)):
            layout.unknown_languages[cell] += 1
        return record

    def _columns(self, layout: Layout, names: tuple[str, ...]) -> Columns:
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

    def _check_overrides(self, layout: Layout) -> None:
        for field, column in self.overrides.items():
            if column and field not in layout.fields:
                raise missing_column(field, layout.columns, self.overrides)


def _check_not_empty(layout: Layout) -> None:
    if not layout.rows:
        raise FileError(layout.name, "it has no rows")


def _check_same_meaning(layout: Layout, columns: Columns) -> None:
    """In XSum's layout `summary` is the reference, so rows must agree on whether they are in it."""
    earlier = {column: field for field, column in layout.fields.items()}
    for field, column in columns.fields.items():
        if earlier.get(column, field) is not field:
            raise NehrError(
                f"{quoted(column)} would be the {field} here, but the {earlier[column]} in earlier "
                f"rows. Say which: --map {field}={column} or --map {earlier[column]}={column}"
            )
