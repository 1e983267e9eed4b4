"""Any model's rows as JSON values and back, the same on SQLite and PostgreSQL."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from annotation.backups.archive import Row, Table
from annotation.runtime.database import Migration

Model = type[models.Model]

_ROWS_AT_ONCE = 500
_LARGE_ROWS_AT_ONCE = 1


def models_at(migrations: Iterable[Migration]) -> dict[str, Model]:
    """By table, every app's models as those migrations leave them, whatever the code has now."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    stored = (
        model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy
    )
    return {model._meta.db_table: model for model in stored}


def columns_of(model: Model) -> dict[str, Any]:
    return {str(field.column): field for field in model._meta.local_concrete_fields}


def read_table(model: Model) -> Table:
    columns = columns_of(model)
    encoders = [_encoder(field) for field in columns.values()]
    rows = model._base_manager.order_by("pk").values_list(*(f.attname for f in columns.values()))
    encoded = (
        [value if value is None else code(value) for code, value in zip(encoders, row, strict=True)]
        for row in rows.iterator(_rows_at_once(model))
    )
    return Table(model._meta.db_table, list(columns), encoded)


def write_table(model: Model, table: Table) -> None:
    """In SQL, since the ORM would stamp each `auto_now_add` field anew."""
    fields = [columns_of(model)[column] for column in table.columns]
    decoders = list(map(_decoder, fields))
    quote = connection.ops.quote_name
    insert = (
        f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, table.columns))}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows: Iterator[Row] = (
        [decode(value) for decode, value in zip(decoders, row, strict=True)] for row in table.rows
    )
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _rows_at_once(model))):
            cursor.executemany(insert, batch)


def _rows_at_once(model: Model) -> int:
    holds_files = any(isinstance(f, models.BinaryField) for f in columns_of(model).values())
    return _LARGE_ROWS_AT_ONCE if holds_files else _ROWS_AT_ONCE


def _encoder(field: Any) -> Callable[[Any], Any]:
    if isinstance(field, models.BinaryField):
        return lambda value: base64.b64encode(value).decode()
    if isinstance(field, models.JSONField):
        return lambda value: value
    return lambda value: value if isinstance(value, int | float) else str(value)


def _decoder(field: Any) -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None and field.null else json.dumps(value)
    plain = (models.CharField, models.TextField, models.IntegerField, models.FloatField)
    if isinstance(field.target_field if field.is_relation else field, plain):
        return lambda value: value
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)
