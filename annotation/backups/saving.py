"""Makes a backup while people work."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from django.db import connection
from django.utils import timezone

from annotation.backups.archive import Header, write_archive
from annotation.backups.tables import models_at, read_table
from annotation.errors import Conflict, NotFound
from annotation.models import Label, Study, User
from annotation.queries.consistency import consistent_read
from annotation.runtime.database import Schema, timestamp


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    counts: dict[str, int]

    @property
    def contents(self) -> str:
        named = {"studies": Study, "accounts": User, "labels": Label}
        counts = [
            f"{n}: {self.counts.get(model._meta.db_table, 0):,}" for n, model in named.items()
        ]
        return ", ".join([*counts, f"rows in all: {sum(self.counts.values()):,}"])


def back_up(target: Path) -> Backup:
    """Every table as of one moment, at the schema that it has. `target` may be a folder."""
    path = target / f"nehr-{timestamp()}.backup.gz" if target.is_dir() else target
    if path.exists():
        raise Conflict(f"{path} exists, and a backup never replaces a file. Choose another name.")
    with consistent_read():
        schema = Schema()
        if not schema.exists:
            raise NotFound(
                f"There is no site in {connection.settings_dict['NAME']} to back up. "
                "Set NEHR_HOME or NEHR_DATABASE_URL as the site has them."
            )
        made_at = timezone.now().isoformat(timespec="seconds")
        header = Header(version("nehr-annotator"), made_at, schema.applied)
        tables = map(read_table, models_at(schema.applied).values())
        return Backup(path, write_archive(path, header, tables))
