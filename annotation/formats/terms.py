"""A study's own terms, as a list and as text with one on each line."""

import re
from collections.abc import Iterable
from pathlib import Path

from annotation.formats.errors import FileError, located
from annotation.formats.reading.files import on_disk
from annotation.formats.reading.text import Text
from annotation.records import limits
from annotation.wording import quoted
from pipeline.errors import NehrError

# A blank, a comment, a header, or Excel's line that names the delimiter.
_NO_TERM = re.compile(r'("?)(terms?|sep=.?|)\1|#.*', re.IGNORECASE)
_IN_QUOTES = re.compile(r'"((?:[^"]|"")*)"')
_DELIMITER = re.compile(r'[;\t|]|(?<!\d),|,(?!\d)|\A[\[{]"')  # The comma of "2,4-D" is none.
_PADDING = re.compile(r"\A[\s,;\ufeff]+|[\s,;]+\Z")  # A spreadsheet's empty columns.


def read_terms(path: Path) -> tuple[str, ...]:
    text = Text(on_disk(path))
    terms = parse_terms(text.lines(), text.name)
    if not terms:
        raise FileError(text.name, "it holds no terms. Write one on each line")
    return terms


def parse_terms(lines: Iterable[str], origin: str) -> tuple[str, ...]:
    """Blank lines, comments and a header are passed over.

    >>> parse_terms(["Term", "# Drugs", "aspirin", "", '"Merck, Inc."', "2,4-D"], "terms.txt")
    ('aspirin', 'Merck, Inc.', '2,4-D')
    """
    terms: list[str] = []
    for number, line in enumerate(lines, 1):
        line = _PADDING.sub("", line)
        if not _NO_TERM.fullmatch(line):
            with located(f"{origin}, line {number}"):
                terms.append(_term(_unquoted(line)))
    with located(origin):
        return checked_terms(terms)


def checked_terms(terms: Iterable[str]) -> tuple[str, ...]:
    """Each once, with single spaces."""
    distinct = tuple(dict.fromkeys(map(_term, terms)))
    if len(distinct) > limits.TERMS:
        raise NehrError(f"there are {len(distinct):,} terms, and the limit is {limits.TERMS:,}")
    return distinct


def terms_text(terms: Iterable[str]) -> str:
    """What `parse_terms` reads back."""
    return "\n".join(map(_as_line, terms))


def _as_line(term: str) -> str:
    is_plain = not (_DELIMITER.search(term) or term[0] in '#"')
    return term if is_plain else '"{}"'.format(term.replace('"', '""'))


def _unquoted(line: str) -> str:
    if whole := _IN_QUOTES.fullmatch(line):
        return whole[1].replace('""', '"')
    if line.startswith('"') and line.count('"') % 2:
        raise NehrError("a double quote is not closed. Write each term on one line")
    if _DELIMITER.search(line):
        raise NehrError(
            f"{quoted(line)} looks like several terms or columns. Write one term on each line, "
            "in double quotes if it holds a comma or a semicolon"
        )
    return line


def _term(text: str) -> str:
    term = " ".join(text.split())
    if not any(map(str.isalnum, term)):
        raise NehrError(f"{quoted(text)} is no term, since it has no letter or digit")
    if len(term) > limits.NAME:
        raise NehrError(f"a term has {len(term):,} characters, and the limit is {limits.NAME}")
    return term
