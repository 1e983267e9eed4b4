"""A whole report, or one of its tables, as a file."""

import json
from dataclasses import dataclass

from annotation.agreement.report import Report
from annotation.reporting import caveats
from annotation.reporting.contents import report_contents
from annotation.reporting.grid import one_line
from annotation.reporting.headline import headlines, progress
from annotation.reporting.table import Footnotes, Table
from annotation.reporting.writers import WRITERS, csv_report, markdown_text


@dataclass(frozen=True, slots=True)
class File:
    text: str
    extension: str
    media_type: str


def report_file(report: Report, title: str, format: str, table: str | None = None) -> File:
    """`format` is one of `writers.FORMATS`; `table` is a table's key."""
    if format == "json":
        text = _json_table(report_contents(report).table(table)) if table else report.as_json()
        return File(text, "json", "application/json")
    writer, contents = WRITERS[format], report_contents(report)
    if table:
        text = writer.table(contents.table(table))
    elif format == "csv":
        text = csv_report(contents.tables)
    else:
        blocks = [_opening(report, title, format)]
        for section in contents.sections:
            blocks += [f"## {section.title}\n"] if format == "markdown" else []
            blocks += [writer.table(part) for part in section.parts if isinstance(part, Table)]
        text = "\n".join(blocks)
    return File(text, writer.extension, writer.media_type)


def _opening(report: Report, title: str, format: str) -> str:
    facts = [progress(report), caveats.simulated(report.counts)]
    for line in headlines(report):
        figure = f"{line.cell.text}{line.unit} {line.cell.interval_text}".strip()
        facts.append(f"{line.title}: {figure}. {line.sentence} {line.cell.caution}".strip())
    facts = [fact for fact in facts if fact]
    if format == "markdown":
        listed = "".join(f"- {markdown_text(fact)}\n" for fact in facts)
        return f"# {markdown_text(title)}\n\n{listed}"
    prefix = "% " if format == "latex" else ""
    return "".join(f"{prefix}{one_line(line)}\n" for line in (title, *facts))


def _json_table(table: Table) -> str:
    rows = [
        dict(zip(table.label_columns, row.labels, strict=True))
        | {
            column: {"value": cell.value, "interval": cell.interval, "undefined": cell.undefined}
            for column, cell in zip(table.columns, row.cells, strict=True)
        }
        for row in table.rows
    ]
    notes = Footnotes(table).lines() if rows else [table.when_empty]
    whole = {"table": table.key, "title": table.title, "rows": rows, "notes": notes}
    return json.dumps(whole, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
