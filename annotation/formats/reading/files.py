"""The files behind what a user names: those of a folder, and those of a zip."""

import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from annotation.formats.errors import FileError
from annotation.records import limits

DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".txt", ".xlsx", ".xls", ".zip"}

_SYSTEM_FILE = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini|icon\r", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


@dataclass(frozen=True, slots=True)
class InputFile:
    name: str
    """What messages call it."""
    opener: Callable[[], IO[bytes]]
    """Opens it at its start, as often as is needed."""
    inner_path: str | None = None
    """Its path within the folder or zip that it came from."""
    zipped: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def id(self) -> str:
        """The id of a document that is this whole file."""
        path = self.inner_path or Path(self.name).name
        return path[: len(path) - len(self.suffix)]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except FileNotFoundError:
            raise FileError(self.name, "there is no such file") from None
        except OSError as error:
            raise FileError(self.name, f"it can't be read ({error.strerror or error})") from None
        except _DAMAGE as error:
            raise FileError(self.name, f"the archive is damaged ({error})") from None


def on_disk(path: Path, name: str | None = None, inner_path: str | None = None) -> InputFile:
    return InputFile(_printable(name or str(path)), lambda: path.open("rb"), inner_path)


@contextmanager
def copied(file: InputFile) -> Iterator[InputFile]:
    """A copy on disk of what can't be read twice or out of order: a pipe, a member of a zip."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "copy")
        with file.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield InputFile(file.name, lambda: path.open("rb"), file.inner_path, file.zipped)


def folder_files(folder: Path) -> list[InputFile]:
    def refuse(error: OSError) -> None:
        raise FileError(_printable(error.filename), f"it can't be read ({error.strerror})")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not _SYSTEM_FILE.fullmatch(name)]
        found += [Path(parent, name) for name in names if not _SYSTEM_FILE.fullmatch(name)]
    files = [
        on_disk(path, inner_path=_printable(path.relative_to(folder).as_posix()))
        for path in found
        if path.is_file()
    ]
    return sorted(files, key=_natural_order)


def is_zip(file: InputFile) -> bool:
    with file.open() as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def open_zip(file: InputFile) -> Iterator[zipfile.ZipFile]:
    with file.open() as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except ValueError as error:
            raise zipfile.BadZipFile(error) from None
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise FileError(file.name, "it is protected by a password. Save it without one")
        yield archive


def unpacked_size(archive: zipfile.ZipFile) -> int:
    # A member can't understate its size: zipfile reads no further than that.
    return sum(member.file_size for member in archive.infolist())


def check_unpacked(name: str, size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        raise FileError(name, f"unpacked, it is larger than the limit of {limits.UPLOAD}")


def zip_files(name: str, archive: zipfile.ZipFile) -> list[InputFile]:
    paths = {
        member: PurePosixPath(_member_name(member).replace("\\", "/")).parts
        for member in archive.infolist()
        if not member.filename.endswith(("/", "\\"))
    }
    paths = {m: p for m, p in paths.items() if p and not any(map(_is_system_part, p))}
    # A zipped folder gives the same ids as that folder.
    tops = {parts[0] if len(parts) > 1 else None for parts in paths.values()}
    depth = int(len(tops) == 1 and None not in tops)
    files = [
        InputFile(
            f"{name}/{'/'.join(parts)}",
            partial(_open_member, archive, member),
            "/".join(parts[depth:]),
            zipped=True,
        )
        for member, parts in paths.items()
    ]
    return sorted(files, key=_natural_order)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from None


def _is_system_part(part: str) -> bool:
    return part != ".." and bool(_SYSTEM_FILE.fullmatch(part))


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _natural_order(file: InputFile) -> list[str | int]:
    """`batch_2` before `batch_10`."""
    parts = re.split(r"([0-9]{1,18})", file.name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
