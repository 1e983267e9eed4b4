import gzip
import stat

import pytest

from annotation.backups.archive import Archive, Header, Table, write_archive
from pipeline.errors import NehrError

HEADER = Header("0.1.0", "2025-01-01T00:00:00+00:00", [("annotation", "0001_initial")])
ROWS = [[1, "Line\u2028break\r\n🚢"], [2, None]]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "site.backup.gz"
    write_archive(path, HEADER, [Table("none", ["id"], []), Table("two", ["id", "text"], ROWS)])
    return path


def test_rows_come_back_from_a_file_that_only_its_owner_reads(path):
    archive = Archive(path)
    assert archive.header == HEADER
    assert [(table.name, list(table.rows)) for table in archive.tables()] == [
        ("none", []),
        ("two", ROWS),
    ]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_file_that_is_cut_short_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(NehrError, match=path.name):
            Archive(path)


def test_flipped_bit_is_refused_or_changes_nothing(path):
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        try:
            archive = Archive(path)
        except NehrError:
            continue
        assert [row for table in archive.tables() for row in table.rows] == ROWS


@pytest.mark.parametrize("line", range(6))
def test_file_that_lacks_any_line_is_refused(path, line):
    lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
    del lines[line]
    path.write_bytes(gzip.compress(b"".join(lines)))
    with pytest.raises(NehrError, match=path.name):
        Archive(path)


def test_backup_that_fails_midway_leaves_no_file(tmp_path):
    def rows():
        yield [1]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_archive(tmp_path / "site.backup.gz", HEADER, [Table("one", ["id"], rows())])
    assert not list(tmp_path.iterdir())
