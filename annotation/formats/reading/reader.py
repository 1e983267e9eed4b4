"""Any input to records, a row at a time, and the formats that can be read."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from annotation.formats import snapshot
from annotation.formats.errors import FileError
from annotation.formats.reading import (
    delimited,
    faithbench,
    files,
    json_lines,
    plain_text,
    workbooks,
)
from annotation.formats.reading.columns import Overrides
from annotation.formats.reading.files import DATA_SUFFIXES, InputFile
from annotation.formats.reading.inputs import Input
from annotation.formats.reading.json_lines import RowShape
from annotation.formats.reading.layouts import Layout
from annotation.records.types import Record


class Format(NamedTuple):
    fits: Callable[[Input], bool]
    read: Callable[[Input], Iterator[Record]]


_JSON_SHAPES = {
    "faithbench": RowShape("FaithBench batch", faithbench.is_sample, faithbench.sample_reader),
}
_JSON = Format(json_lines.fits, partial(json_lines.read, _JSON_SHAPES))
FORMATS = {
    "xlsx": Format(workbooks.fits, workbooks.read),
    **dict.fromkeys(("jsonl", "json", *_JSON_SHAPES), _JSON),
    "txt": Format(plain_text.fits, plain_text.read),
    **dict.fromkeys(("csv", "tsv"), Format(delimited.fits, delimited.read)),
}
"""By the names that `--format` takes. Without it, a file is read as the first that fits."""

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PAR1": "Parquet. Save it as JSON Lines or CSV",
    b"%PDF": "a PDF. Save its text as .txt",
    b"{\\rtf": "rich text. Save it as plain text",
}
_KINDS = "JSON Lines, a JSON array, CSV, TSV, xlsx, .txt, FaithBench, or a folder or zip of these"


def read_records(
    path: Path, overrides: Overrides | None = None, *, keep_empty: bool = False
) -> Iterator[Record]:
    """One record for each row of a file or folder, in order. A fault raises `FileError`."""
    return Reader(overrides, keep_empty=keep_empty).read(path)


class Reader:
    """Reads inputs, and keeps what it made of each in `layouts` and `skipped`.

    With `keep_empty`, a blank summary is a summary, rather than the sign of a row that has none.
    `language` is the code for the rows that state none, and `encoding` that of every text file.
    `format` names that of every file, in a folder or zip too, in place of the guess.
    """

    def __init__(
        self,
        overrides: Overrides | None = None,
        *,
        keep_empty: bool = False,
        language: str = "",
        encoding: str = "",
        format: str = "",
    ) -> None:
        self.language = language
        self.layouts: list[Layout] = []
        self.skipped: list[str] = []
        self.snapshots: list[snapshot.SnapshotSettings] = []
        self._unpacked = 0
        self._input = partial(
            Input,
            encoding=encoding,
            format=format,
            overrides=overrides or {},
            keep_empty=keep_empty,
            layouts=self.layouts,
            skipped=self.skipped,
        )

    def read(self, given: Path | InputFile) -> Iterator[Record]:
        for record in self._records(given):
            if self.language and not record.document.language:
                record = replace(record, document=replace(record.document, language=self.language))
            yield record

    def _records(self, given: Path | InputFile) -> Iterator[Record]:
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
            yield from _read(self._input(by_path[snapshot.DATA], encoding="UTF-8", format=""))
            return
        before = len(self.layouts)
        for member in members:
            if member.suffix in DATA_SUFFIXES or _looks_like_data(self._input(member)):
                yield from self._file(member)
            else:
                self.skipped.append(member.name)
        if len(self.layouts) == before:
            raise FileError(name, f"it holds no file to import. Use {_KINDS}")

    def _file(self, file: InputFile) -> Iterator[Record]:
        with file.open() as stream:
            magic = stream.read(8)
        for start, kind in _UNREADABLE.items():
            if magic.startswith(start):
                raise FileError(file.name, f"it is {kind}")
        if not files.is_zip(file):
            yield from _read(self._input(file))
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
                yield from _read(self._input(file))
            elif {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise FileError(file.name, "it is an Office file. Save it as .xlsx or .txt")
            elif file.zipped:
                raise FileError(file.name, "it is a zip inside a zip. Unpack the outer one first")
            else:
                yield from self._members(file.name, files.zip_files(file.name, archive))


def _looks_like_data(given: Input) -> bool:
    with suppress(FileError):
        return delimited.starts_with_header(given) or bool(json_lines.START.match(given.head))
    return False


def _guess(given: Input) -> str:
    for name, format in FORMATS.items():
        if format.fits(given):
            return name
    cause = 'it has no header with a "source" column, and plain text must be named .txt'
    raise FileError(given.file.name, f"{cause}. Use {_KINDS}")


def _read(given: Input) -> Iterator[Record]:
    format = FORMATS[given.format or _guess(given)]
    try:
        yield from format.read(given)
    except FileError as error:
        with suppress(FileError):
            if given.format and FORMATS[guess := _guess(given)] != format:
                error.args = (
                    f"{error} It was to be read as {given.format}, but looks like {guess}.",
                )
        raise
