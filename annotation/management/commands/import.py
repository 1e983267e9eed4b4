from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from annotation.actions.imports import import_into
from annotation.formats.reading.columns import parse_overrides
from annotation.formats.reading.layouts import describe_reading
from annotation.management.base import NehrCommand
from annotation.management.options import add_encoding, add_language


class Command(NehrCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="its slug; created if it is new")
        parser.add_argument(
            "files",
            metavar="FILE",
            nargs="+",
            type=Path,
            help="JSON Lines, a JSON array, CSV, TSV, xlsx, .txt, FaithBench, a folder or a zip",
        )
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            dest="mapping",
            metavar="FIELD=COLUMN",
            help="take id, source, reference, summary, system, entities or language from this "
            "column; with no COLUMN, from none",
        )
        add_encoding(parser)
        add_language(parser)

    def handle(self, *, study: str, files: list[Path], mapping: list[str], **options: Any) -> None:
        overrides, language = parse_overrides(mapping), options["language"] or ""
        # Shown only at a terminal, and only if the import takes a while.
        with tqdm(desc="Importing", unit=" rows", delay=1, leave=False, disable=None) as bar:
            result = import_into(
                study, files, overrides, bar.update, language, options["encoding"] or ""
            )
        for line in describe_reading(result.layouts, result.skipped):
            self.tell(line)
        self.stdout.write(f"{study}: {result.added.describe()}")
