"""Several reads that must see the same moment, and must not hold on to it afterwards."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from weakref import WeakSet

from django.db import Error, connection, transaction


@contextmanager
def consistent_read() -> Iterator[None]:
    """Every query inside sees the database as of the first, and no writer has to wait."""
    with _read_transaction(), closing_cursors():
        yield


@contextmanager
def closing_cursors() -> Iterator[None]:
    """Closes every cursor that was opened inside, however much of it was read.

    On SQLite, a half-read cursor outlives its transaction. Until it is closed, its connection sees
    the database as it was then, and can't write.
    """
    cursors: WeakSet[Any] = WeakSet()

    def note(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
        cursors.add(context["cursor"].cursor)
        return execute(sql, values, many, context)

    try:
        with connection.execute_wrapper(note):
            yield
    finally:
        for cursor in cursors:
            with suppress(Error), connection.wrap_database_errors:  # Its connection may be lost.
                cursor.close()


@contextmanager
def _read_transaction() -> Iterator[None]:
    if connection.in_atomic_block:
        yield
        return
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            sqlite: Any = connection
            sqlite.ensure_connection()
            # Our transactions are IMMEDIATE, which would take the one write lock.
            usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
            try:
                stack.enter_context(transaction.atomic())
            finally:
                sqlite.transaction_mode = usual
        else:
            stack.enter_context(transaction.atomic())
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield
