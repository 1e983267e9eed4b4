"""Excel workbooks."""

import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from annotation.formats.errors import FileError
from annotation.formats.reading.files import InputFile, is_zip
from annotation.formats.reading.inputs import Input
from annotation.formats.reading.json_rows import check_storable
from annotation.formats.reading.layouts import Layout
from annotation.formats.reading.tables import TITLE_ROWS, find_header, read_table
from annotation.formats.reading.text import CHUNK
from annotation.records import limits
from annotation.records.types import Record
from annotation.wording import quoted
from pipeline.errors import NehrError

_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # How Excel writes a control character, as CR.
_LAST_ROW = 1 << 20


def fits(given: Input) -> bool:
    return is_zip(given.file)  # Any other zip has been opened by now.


def read(given: Input) -> Iterator[Record]:
    """Each sheet whose header names a source; failing that, the likeliest."""
    file = given.file
    if not fits(given):
        raise FileError(file.name, "it is no Excel workbook")
    with _visible_sheets(file) as sheets:
        tables = []
        for sheet in sheets:
            name = f"{file.name}, sheet {quoted(sheet.title)}" if sheets[1:] else file.name
            top = list(islice(_sheet_rows(name, sheet), TITLE_ROWS))
            if header := find_header(top, given.overrides):
                tables.append((name, header, sheet))
        if not tables:
            raise FileError(file.name, "it is empty")
        chosen = [table for table in tables if table[1].heads_sources(given.overrides)]
        chosen = chosen or [max(tables, key=lambda table: table[1].rank)]
        given.skipped.extend(table[0] for table in tables if table not in chosen)
        for name, header, sheet in chosen:
            rows = _sheet_rows(name, sheet)
            yield from read_table(given, Layout(name, "Excel sheet"), header, rows, ragged=True)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def check_cell_lengths(name: str, archive: zipfile.ZipFile) -> None:
    """openpyxl holds a cell whole, however long, so look for one past the limit first."""
    for member in archive.infolist():
        if member.file_size > limits.ROW and member.filename.endswith(".xml"):
            with archive.open(member) as stream:
                length = 0
                while chunk := stream.read(CHUNK):
                    length = 0 if b"<" in chunk else length + len(chunk)
                    if length > limits.ROW:
                        raise FileError(name, limits.ROW_TOO_LONG.replace("the row", "a cell"))


@contextmanager
def _visible_sheets(file: InputFile) -> Iterator[list[Any]]:
    from openpyxl import load_workbook

    with file.open() as stream:
        with _refusing_damage(file.name), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles.
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_rows(name: str, sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # Some programs record the wrong size, which would hide rows.
    with _refusing_damage(name):
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _LAST_ROW:
                raise ValueError("a row is past the last that Excel has")
            try:
                yield [_value(cell) for cell in cells]
            except NehrError as error:
                raise FileError(f"{name}, row {number}", error) from None


def _value(cell: Any) -> Any:
    """What JSON can hold of a cell."""
    if isinstance(cell, str):
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell)
        check_storable(text, "a cell")
        return text
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except NehrError:
        raise
    # openpyxl has no error class of its own: damage comes out as whatever it happens to break.
    except Exception as error:
        cause = str(error).partition("\n")[0][:100]
        raise FileError(name, f"the workbook is damaged ({cause}). Save it again") from None
