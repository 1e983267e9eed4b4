"""A table as lines of strings, which its written formats and the page all start from."""

import re
from collections.abc import Callable, Iterator

from annotation.reporting.table import Cell, Footnotes, Table

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")

Grid = list[list[str]]


def one_line(text: str) -> str:
    """Names come from files, and may hold line breaks or a terminal's control codes."""
    return _UNPRINTABLE.sub(" ", text)


def row_labels(table: Table) -> Iterator[list[str]]:
    """Each row's labels. The first is given once for a run of rows that share it."""
    previous = None
    for row in table.rows:
        first, *rest = map(one_line, row.labels)
        yield ["" if rest and first == previous else first, *rest]
        previous = first


def body_lines(
    table: Table,
    label: Callable[[str], str],
    figure: Callable[[Cell], str],
    interval: Callable[[Cell], str],
    *,
    stacked: bool,
) -> Grid:
    """The body's lines. `stacked` gives intervals a line of their own, for a narrower table."""
    lines = []
    for labels, row in zip(row_labels(table), table.rows, strict=True):
        figures, intervals = list(map(figure, row.cells)), list(map(interval, row.cells))
        if not stacked:
            figures = [f"{a} {b}".strip() for a, b in zip(figures, intervals, strict=True)]
        lines.append([*map(label, labels), *figures])
        if stacked and any(intervals):
            lines.append([""] * len(labels) + intervals)
    return lines


def headings_of(table: Table) -> list[str]:
    return [one_line(heading) for heading in (*table.label_columns, *table.columns)]


def widths_of(grid: Grid) -> list[int]:
    return [max(map(len, column)) for column in zip(*grid, strict=True)]


def plain_grid(table: Table, *, stacked: bool) -> Grid:
    notes = Footnotes(table)

    def figure(cell: Cell) -> str:
        return f"{cell.text} ({letter})" if (letter := notes.letter(cell)) else cell.text

    return [
        headings_of(table),
        *body_lines(table, str, figure, lambda c: c.interval_text, stacked=stacked),
    ]


def width_of(table: Table, *, stacked: bool) -> int:
    """In characters, as plain text."""
    return sum(width + 2 for width in widths_of(plain_grid(table, stacked=stacked)))
