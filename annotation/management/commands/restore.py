from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.backups.restoring import restore
from annotation.management.base import NehrCommand


class Command(NehrCommand):
    needs_database = False  # The tables are made as the backup's release had them.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="from `nehr backup`")

    def handle(self, *_: Any, file: Path, **__: Any) -> None:
        self.stdout.write(f"Restored the site ({restore(file).contents}).")
