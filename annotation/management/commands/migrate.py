from typing import Any

from django.conf import settings
from django.core.management.commands import migrate
from django.db import connection

from annotation.backups.saving import back_up
from annotation.runtime.database import (
    OUTAGES,
    Schema,
    copy_sqlite_file,
    migration_lock,
    unavailable,
)


class Command(migrate.Command):
    """Django's own, which here refuses a newer database and copies an older one first."""

    help = "Upgrade the database to this release, after copying it."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with migration_lock():
                schema = Schema()
                only_asks = options["plan"] or options["check_unapplied"]
                if schema.exists and schema.pending and not only_asks:
                    on_sqlite = connection.vendor == "sqlite"
                    copy = copy_sqlite_file() if on_sqlite else back_up(settings.NEHR_HOME).path
                    self.stderr.write(f"The database as it was is kept in {copy}", style_func=str)
                super().handle(*args, **options)
        except OUTAGES as error:
            raise unavailable(error) from error
