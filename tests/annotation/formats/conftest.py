import pytest

from annotation.formats.reading.columns import parse_overrides
from annotation.formats.reading.reader import read_records


@pytest.fixture
def read(tmp_path):
    def read(name, content, *mapping):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path, parse_overrides(mapping)))

    return read
