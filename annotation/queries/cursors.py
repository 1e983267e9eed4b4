"""Reads a large table in step with the summaries that its rows belong to."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import Error, connection
from django.db.models import QuerySet

Row = tuple[Any, ...]


class BySummary:
    """One query's rows, each starting with its summary's id, taken a summary at a time.

    Values come as the driver gives them, since Django's conversions would take longer than the
    rest of an export: a boolean may be 0 or 1, and JSON is text for `parsed`.
    """

    def __init__(
        self, rows: QuerySet[Any], path: str, order: Sequence[str], fields: Sequence[str]
    ) -> None:
        query = rows.values_list(path, *fields).order_by(path, *order)
        self._groups = groupby(chain.from_iterable(_chunks(query)), key=itemgetter(0))
        self._next = next(self._groups, None)

    def take(self, summary_id: int) -> list[Row]:
        """Call it for each of the summaries, in the order of their ids."""
        if self._next is None or self._next[0] != summary_id:
            return []
        rows = list(self._next[1])
        self._next = next(self._groups, None)
        return rows


def parsed(stored: str) -> Any:
    return {} if stored == "{}" else json.loads(stored)


def _chunks(rows: QuerySet[Any, Any]) -> Iterator[list[Row]]:
    try:
        statement = rows.query.sql_with_params()
    except EmptyResultSet:  # Django writes no SQL for a filter that nothing can match.
        return
    cursor = connection.chunked_cursor()
    try:
        cursor.execute(*statement)
        yield from iter(lambda: cursor.fetchmany(500), [])
    finally:
        # An abandoned export's transaction, and with it the cursor, may have ended first.
        with suppress(Error), connection.wrap_database_errors:
            cursor.close()
