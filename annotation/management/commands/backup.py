from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.backups.saving import back_up
from annotation.management.base import NehrCommand


class Command(NehrCommand):
    needs_database = False  # An older database is copied as it is, not upgraded.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target",
            nargs="?",
            type=Path,
            default=Path(),
            metavar="FILE",
            help="a new file, or a folder for a dated one; the current folder by default",
        )

    def handle(self, *_: Any, target: Path, **__: Any) -> None:
        backup = back_up(target)
        self.tell(f"Backed up the site ({backup.contents}).")
        self.stdout.write(str(backup.path))
