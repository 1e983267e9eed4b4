"""The word lists in `pipeline/data`, each read once, when it is first needed."""

from functools import cache
from importlib.resources import files


@cache
def read_rows(name: str) -> tuple[tuple[str, ...], ...]:
    """The lines of a table, cut at commas. Lines that start with # are comments."""
    text = (files("pipeline") / "data" / f"{name}.txt").read_text(encoding="utf-8")
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return tuple(tuple(cell.strip() for cell in line.split(",")) for line in lines)


@cache
def read_words(name: str) -> frozenset[str]:
    """Every cell of a table."""
    return frozenset(cell for row in read_rows(name) for cell in row)


@cache
def read_meanings(name: str) -> dict[str, str]:
    """For a table whose lines give a meaning and then its words: each word's meaning."""
    return {word: meaning for meaning, *words in read_rows(name) for word in words}
