from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import NehrError


class FileError(NehrError):
    """A fault of an input file. `location` is like `articles.csv, row 14`."""

    code = "invalid_file"

    def __init__(self, location: str, cause: object) -> None:
        super().__init__(f"{location}: {str(cause).rstrip('.')}.")


@contextmanager
def located(location: str) -> Iterator[None]:
    """Puts a location before the message of an error that has none."""
    try:
        yield
    except FileError:
        raise
    except NehrError as error:
        raise FileError(location, error) from None
