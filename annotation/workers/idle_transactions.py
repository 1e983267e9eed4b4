"""Keeps a worker that stops responding inside a transaction from holding its locks.

PostgreSQL takes hours to notice a machine that has lost its power or its network. Until then the
job could go to no other worker, and nothing could be added to its study.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import InternalError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

_LONGEST_MILLISECONDS = 2**31 - 1
_IDLE_TIMEOUT = "25P03"  # The SQLSTATE of a session that was idle for too long.


def limit_idle_transactions() -> None:
    """For this process's connections, now and later."""
    if connection.vendor == "postgresql":
        connection_created.connect(_set_idle_timeout)
        _set_idle_timeout(connection=connection)


@contextmanager
def idle_timeout_as_outage() -> Iterator[None]:
    """A worker that was only paused wakes to this error, which is no fault of its job's."""
    try:
        yield
    except InternalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _IDLE_TIMEOUT:
            raise OperationalError(*error.args) from error
        raise


def _set_idle_timeout(*, connection: BaseDatabaseWrapper, **_: Any) -> None:
    limit = min(round(1000 * settings.NEHR_LEASE_SECONDS), _LONGEST_MILLISECONDS)
    with connection.cursor() as cursor:
        cursor.execute(f"SET idle_in_transaction_session_timeout = {limit}")
