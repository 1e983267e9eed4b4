"""Tables as text, CSV, Markdown and LaTeX."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotation.formats.writing.tidy import as_text
from annotation.reporting.table import Cell, Footnotes, Table

_TERMINAL_WIDTH = 100
_LATEX_WIDTH = 80
"""Characters that fit across a page in small type. A wider table has its intervals below."""

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX_SPECIALS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*"}  # After \\ they would be its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
    }
)

_Grid = list[list[str]]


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


def _grid(
    table: Table,
    label: Callable[[str], str],
    figure: Callable[[Cell], str],
    interval: Callable[[Cell], str],
    *,
    stacked: bool,
) -> _Grid:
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


def _headings(table: Table) -> list[str]:
    return [one_line(heading) for heading in (*table.label_columns, *table.columns)]


def _widths(grid: _Grid) -> list[int]:
    return [max(map(len, column)) for column in zip(*grid, strict=True)]


def _plain_grid(table: Table, *, stacked: bool) -> _Grid:
    notes = Footnotes(table)

    def figure(cell: Cell) -> str:
        return f"{cell.text} ({letter})" if (letter := notes.letter(cell)) else cell.text

    return [
        _headings(table),
        *_grid(table, str, figure, lambda c: c.interval_text, stacked=stacked),
    ]


def _wider_than(table: Table, characters: int) -> bool:
    return sum(width + 2 for width in _widths(_plain_grid(table, stacked=False))) > characters


def _padded(table: Table, grid: _Grid) -> _Grid:
    widths, labels = _widths(grid), len(table.label_columns)
    return [
        [(str.ljust if i < labels else str.rjust)(text, widths[i]) for i, text in enumerate(line)]
        for line in grid
    ]


def text_table(table: Table) -> str:
    def wrapped(paragraph: str) -> str:
        return textwrap.fill(one_line(paragraph), _TERMINAL_WIDTH)

    head = [table.title, "=" * len(table.title)]
    if not table.rows:
        return "\n".join([*head, wrapped(table.when_empty), ""])
    grid = _padded(table, _plain_grid(table, stacked=_wider_than(table, _TERMINAL_WIDTH)))
    grid.insert(1, ["-" * len(heading) for heading in grid[0]])
    body = ["  ".join(line).rstrip() for line in grid]
    notes = [wrapped(note) for note in Footnotes(table).lines()]
    return "\n".join(
        [*head, wrapped(table.meaning), "", *body, *([""] if notes else []), *notes, ""]
    )


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", one_line(text))


def markdown_table(table: Table) -> str:
    if not table.rows:
        return f"### {table.title}\n\n{markdown_text(table.when_empty)}\n"
    labels = len(table.label_columns)
    plain = _plain_grid(table, stacked=False)
    escaped = [
        list(map(markdown_text, plain[0])),
        *([*map(markdown_text, line[:labels]), *line[labels:]] for line in plain[1:]),
    ]
    grid = _padded(table, escaped)
    rules = ["-" * max(len(heading) - 1, 2) for heading in grid[0]]
    grid.insert(1, [f":{rule}" if i < labels else f"{rule}:" for i, rule in enumerate(rules)])
    blocks = [
        f"### {table.title}",
        markdown_text(table.meaning),
        "\n".join(f"| {' | '.join(line)} |" for line in grid),
        "\n".join(f"- {markdown_text(note)}" for note in Footnotes(table).lines()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex_text(text: str) -> str:
    return re.sub(r'"([^"]*)"', r"``\1''", one_line(text).translate(_LATEX_SPECIALS))


def latex_table(table: Table) -> str:
    if not table.rows:
        return f"% {table.title}. {one_line(table.when_empty)}\n"
    notes = Footnotes(table)

    def figure(cell: Cell) -> str:
        letter = notes.letter(cell)
        return cell.text.replace("-", "$-$") + (rf"\textsuperscript{{{letter}}}" if letter else "")

    def interval(cell: Cell) -> str:
        return cell.interval_text and rf"{{\scriptsize {cell.interval_text.replace('-', '$-$')}}}"

    wide = _wider_than(table, _LATEX_WIDTH)
    headings = [_latex_heading(heading, wide) for heading in _headings(table)]
    body = _grid(table, latex_text, figure, interval, stacked=wide)
    title = re.sub(r"^Table \d: ", "", table.title)  # LaTeX numbers its own tables.
    caption = " ".join([f"{title[0].upper()}{title[1:]}.", *notes.lines()])
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}" if wide else r"\centering\small",
        rf"\begin{{tabular}}{{{'l' * len(table.label_columns)}{'r' * len(table.columns)}}}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
        *(" & ".join(line) + r" \\" for line in body),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{table.key}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _latex_heading(heading: str, wide: bool) -> str:
    lines = [latex_text(line) for line in textwrap.wrap(heading, 12, break_long_words=False)]
    if not wide or len(lines) < 2:
        return latex_text(heading)
    return r"\shortstack[r]{" + r"\\".join(lines) + "}"


def _csv(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [as_text(value) if isinstance(value, str) else value for value in row] for row in rows
    )
    return output.getvalue()


def csv_table(table: Table) -> str:
    """Unrounded, with columns for the ends of intervals and one for what a row rests on."""
    with_interval = [
        any(r.cells[i].interval for r in table.rows) for i in range(len(table.columns))
    ]
    header = list(table.label_columns)
    for column, has_interval in zip(table.columns, with_interval, strict=True):
        header += [column, f"{column} low", f"{column} high"] if has_interval else [column]
    lines: list[Sequence[object]] = [[*header, "Notes"]]
    for row in table.rows:
        line: list[object] = list(row.labels)
        for cell, has_interval in zip(row.cells, with_interval, strict=True):
            line += [cell.value, *(cell.interval or (None, None))] if has_interval else [cell.value]
        lines.append([*line, _remarks(table, row.cells)])
    if not table.rows:
        lines.append([*[None] * len(header), table.when_empty])
    return _csv(lines)


def csv_report(tables: Sequence[Table]) -> str:
    """Tables of different shapes in one file: a line for each figure."""
    header = ["table", "row", "column", "value", "low", "high", "undefined", "notes"]
    lines = (
        [
            *(table.key, ": ".join(row.labels), column, cell.value),
            *(cell.interval or (None, None)),
            *(cell.undefined, " ".join(filter(None, [cell.warning, *table.notes]))),
        ]
        for table in tables
        for row in table.rows
        for column, cell in zip(table.columns, row.cells, strict=True)
        if cell.text
    )
    awaited = (
        [table.key, *[None] * 5, table.when_empty, None] for table in tables if not table.rows
    )
    return _csv([header, *lines, *awaited])


def _remarks(table: Table, cells: Sequence[Cell]) -> str:
    own = dict.fromkeys(cell.undefined or cell.warning for cell in cells)
    return " ".join(filter(None, [*own, *table.notes]))


@dataclass(frozen=True, slots=True)
class Writer:
    title: str
    extension: str
    media_type: str
    table: Callable[[Table], str]


WRITERS = {
    "text": Writer("Text", "txt", "text/plain", text_table),
    "csv": Writer("CSV", "csv", "text/csv", csv_table),
    "markdown": Writer("Markdown", "md", "text/markdown", markdown_table),
    "latex": Writer("LaTeX", "tex", "application/x-tex", latex_table),
}
FORMATS = ("text", "json", "csv", "markdown", "latex")
