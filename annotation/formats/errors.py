from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import NehrError


class FileError(NehrError):
    """A fault of an input file. `place` is like `articles.csv, row 14`."""

    code = "invalid_file"

    def __init__(self, place: str, cause: object) -> None:
        super().__init__(f"{place}: {str(cause).rstrip('.')}.")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts a place before the message of an error that has none."""
    try:
        yield
    except FileError:
        raise
    except NehrError as error:
        raise FileError(place, error) from None
