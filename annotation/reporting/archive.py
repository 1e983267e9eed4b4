"""The files of a snapshot that are made from its report."""

from collections.abc import Iterator

from annotation.agreement.report import Report
from annotation.reporting.contents import report_contents
from annotation.reporting.document import report_file
from annotation.reporting.writers import WRITERS


def report_files(report: Report, title: str) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    for format in ("json", "markdown"):
        file = report_file(report, title, format)
        yield f"report.{file.extension}", file.text
    contents = report_contents(report)
    for table in contents.tables:
        for writer in (WRITERS["csv"], WRITERS["markdown"], WRITERS["latex"]):
            if table.rows:
                yield f"tables/{table.key}.{writer.extension}", writer.table(table)
    for plot in contents.plots:
        yield f"plots/{plot.key}.svg", plot.file()
