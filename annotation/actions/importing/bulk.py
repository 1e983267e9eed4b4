"""Inserts rows with no model instances, which would take most of an import's time."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import JSONField, Model

_PARAMETERS = 30_000  # In one statement.


def insert(model: type[Model], rows: Sequence[dict[str, Any]]) -> list[int]:
    """The rows have the same keys; other fields take their defaults. Returns the ids in order."""
    if not rows:
        return []
    fields = {
        field.attname: field for field in model._meta.concrete_fields if not field.primary_key
    }
    names = list(rows[0])
    absent = [name for name in fields if name not in rows[0]]
    columns = [_stored(fields[name], [row[name] for row in rows]) for name in names]
    for name in absent:
        field = fields[name]
        varies = callable(field.default) and not isinstance(field, JSONField)
        defaults = [field.get_default() for _ in (rows if varies else rows[:1])]
        columns.append(_stored(field, defaults) * (1 if varies else len(rows)))
    quote = connection.ops.quote_name
    header = ", ".join(quote(str(fields[name].column)) for name in names + absent)
    return _execute(f"INSERT INTO {quote(model._meta.db_table)} ({header})", columns)


def _stored(field: Any, values: list[Any]) -> list[Any]:
    if isinstance(field, JSONField):
        return ["{}" if value == {} else json.dumps(value) for value in values]
    if field.get_internal_type() in ("DateTimeField", "UUIDField"):
        return [field.get_db_prep_save(value, connection) for value in values]
    return values


def _execute(statement: str, columns: list[list[Any]]) -> list[int]:
    rows = list(zip(*columns, strict=True))
    placeholder, step = f"({', '.join(['%s'] * len(columns))})", _PARAMETERS // len(columns)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Ours is the only writer, so the new ids have no gap.
            cursor.executemany(f"{statement} VALUES {placeholder}", rows)
            last = cursor.execute("SELECT last_insert_rowid()").fetchone()[0]
            return list(range(last - len(rows) + 1, last + 1))
        ids = []
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            cursor.execute(
                f"{statement} VALUES {', '.join([placeholder] * len(batch))} RETURNING id",
                [value for row in batch for value in row],
            )
            # Ids rise in the order of insertion, while RETURNING promises no order.
            ids += sorted(row[0] for row in cursor.fetchall())
        return ids
