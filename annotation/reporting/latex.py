"""A table as a LaTeX float that fits a page, with no package but booktabs."""

import re
import textwrap
from dataclasses import replace
from typing import NamedTuple

from annotation.reporting.grid import body_lines, headings_of, one_line, width_of
from annotation.reporting.table import Cell, Footnotes, Table

_LINES_A_PAGE = 48
_SPECIALS = str.maketrans(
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


class _Fit(NamedTuple):
    """The largest type in which a table fits across a page."""

    setup: str
    interval_size: str
    stacked: bool

    @classmethod
    def of(cls, table: Table) -> "_Fit":
        if width_of(table, stacked=False) <= 90:
            return cls(r"\small", r"\scriptsize", False)
        if width_of(table, stacked=True) <= 115:
            return cls(r"\footnotesize\setlength{\tabcolsep}{4pt}", r"\scriptsize", True)
        return cls(r"\scriptsize\setlength{\tabcolsep}{1.5pt}", r"\tiny", True)


def latex_table(table: Table) -> str:
    """A float can't break across pages, so a long table becomes several."""
    if not table.rows:
        return f"% {table.title}. {one_line(table.when_empty)}\n"
    fit = _Fit.of(table)
    step = _LINES_A_PAGE // (2 if fit.stacked else 1)
    floats = [_float(replace(table, rows=table.rows[:step]), fit)]
    for first in range(step, len(table.rows), step):
        key, title = f"{table.key}-{len(floats) + 1}", f"{table.title}, continued"
        rows = table.rows[first : first + step]
        floats.append(_float(replace(table, key=key, title=title, rows=rows), fit))
    return "\n".join([r"% Needs \usepackage{booktabs}.", *floats, ""])


def _float(table: Table, fit: _Fit) -> str:
    notes = Footnotes(table)

    def figure(cell: Cell) -> str:
        letter = notes.letter(cell)
        return _signed(cell.text) + (rf"\textsuperscript{{{letter}}}" if letter else "")

    def interval(cell: Cell) -> str:
        return cell.interval_text and f"{{{fit.interval_size} {_signed(cell.interval_text)}}}"

    headings = [_heading(heading, fit) for heading in headings_of(table)]
    body = body_lines(table, _escaped, figure, interval, stacked=fit.stacked)
    title = re.sub(r"^Table \d: ", "", table.title)  # LaTeX numbers its own tables.
    caption = " ".join([f"{title[0].upper()}{title[1:]}.", *notes.lines()])
    lines = [
        r"\begin{table*}",
        rf"\centering{fit.setup}",
        rf"\begin{{tabular}}{{{'l' * len(table.label_columns)}{'r' * len(table.columns)}}}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
        *(" & ".join(line) + r" \\" for line in body),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{_escaped(caption)}}}",
        rf"\label{{tab:{table.key}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _heading(heading: str, fit: _Fit) -> str:
    lines = textwrap.wrap(heading, 8, break_long_words=False, break_on_hyphens=False)
    if not fit.stacked or len(lines) < 2:
        return _escaped(heading)
    return r"\shortstack[r]{" + r"\\".join(map(_escaped, lines)) + "}"


def _signed(numbers: str) -> str:
    return numbers.replace("-", "$-$")


def _escaped(text: str) -> str:
    return re.sub(r'"([^"]*)"', r"``\1''", one_line(text).translate(_SPECIALS))
