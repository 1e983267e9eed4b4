"""Gets the database ready for a command, and says what its failures mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from annotation.errors import Conflict, Unavailable
from annotation.logs import redact

OUTAGES = (OperationalError, InterfaceError)
"""What a database raises when it is away, locked or out of space."""

_MIGRATION_LOCK = 0x6E656872  # "nehr"


def unavailable(error: Exception) -> Unavailable:
    cause = redact(str(error)).strip().partition("\n")[0].rstrip(".")
    return Unavailable(
        f"The database can't be used just now ({cause}), so this was not saved. "
        "Try again; `nehr doctor` on the server says what is wrong."
    )


def prepare_database() -> None:
    """Creates the tables, or upgrades a SQLite file after copying it."""
    if not _pending(MigrationExecutor(connection)):
        return
    with _migration_lock():
        executor = MigrationExecutor(connection)  # Another process may have been first.
        if not _pending(executor):
            return
        if _applied(executor):
            _keep_a_copy()
        executor.migrate(executor.loader.graph.leaf_nodes())


def _applied(executor: MigrationExecutor) -> set[tuple[str, str]]:
    return {key for key in executor.loader.applied_migrations if key[0] == "annotation"}


def _pending(executor: MigrationExecutor) -> bool:
    if unknown := _applied(executor) - set(executor.loader.disk_migrations):
        raise Conflict(
            f"This database was written by a newer nehr (it has migration {max(unknown)[1]}). "
            "Upgrade nehr to open it. Nothing was changed."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _keep_a_copy() -> None:
    if connection.vendor != "sqlite":
        raise Conflict(
            "This database is from an older nehr. Stop the site and its workers, copy the "
            "database with pg_dump, then run `nehr migrate`. Nothing was changed."
        )
    path = Path(connection.settings_dict["NAME"])
    copy = path.with_name(f"{path.stem}-before-{datetime.now(UTC):%Y%m%d-%H%M%S}{path.suffix}")
    try:
        with closing(sqlite3.connect(copy)) as target:
            connection.connection.backup(target)
    except sqlite3.Error as error:
        copy.unlink(missing_ok=True)
        raise Unavailable(f"{copy}: {error}. The database was not upgraded.") from None


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        from filelock import FileLock

        with FileLock(f"{connection.settings_dict['NAME']}.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
