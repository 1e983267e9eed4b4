"""Finds the columns of a record's fields, so that loading and storing list none."""

import json
from collections.abc import Callable, Sequence
from datetime import UTC
from enum import EnumType
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar, get_origin, get_type_hints

from django.db.models import Model

Kind = TypeVar("Kind")


class Columns(NamedTuple):
    """Where one field of a record is kept. Without a function, its value is the column's."""

    names: Sequence[str]
    load: Callable[..., Any] | None = None
    store: Callable[[Any], Sequence[Any]] | None = None


class Table(Generic[Kind]):
    """A field is kept in the model's field of its name, unless `columns` says otherwise.

    `apart` are the fields that other rows hold or point to, which the caller loads and stores.
    """

    def __init__(
        self, model: type[Model], kind: type[Kind], apart: Sequence[str] = (), **columns: Columns
    ) -> None:
        self.model, self._kind = model, kind
        self._fields = {
            name: columns.get(name) or _own_column(model, name, hint)
            for name, hint in get_type_hints(kind).items()
            if name not in apart
        }
        self._as_they_are = [name for name, kept in self._fields.items() if not kept.load]
        self.columns = [self._fields[name].names[0] for name in self._as_they_are]
        self._converted = []
        for name, (names, load, _) in self._fields.items():
            if load:
                where = slice(len(self.columns), len(self.columns) + len(names))
                self._converted.append((name, load, where))
                self.columns += names

    def record(self, row: Sequence[Any], **fields: Any) -> Kind:
        """From the values of `columns` as the driver gives them, and the fields kept apart."""
        fields.update(zip(self._as_they_are, row, strict=False))
        for name, load, where in self._converted:
            fields[name] = load(*row[where])
        return self._kind(**fields)

    def values(self, record: Kind, **values: Any) -> dict[str, Any]:
        """By column, beside those given."""
        for name, (names, _, store) in self._fields.items():
            if store:
                values.update(zip(names, store(getattr(record, name)), strict=True))
            else:
                values[names[0]] = getattr(record, name)
        return values


def _own_column(model: type[Model], name: str, hint: Any) -> Columns:
    field: Any = model._meta.get_field(name)
    match field.get_internal_type():
        case "CharField" if isinstance(hint, EnumType):
            return Columns([name], cache(hint), lambda member: [str(member)])
        case "JSONField" if get_origin(hint) is tuple:
            return Columns([name], lambda text: tuple(json.loads(text)))
        case "JSONField":
            return Columns([name], lambda text: {} if text == "{}" else json.loads(text))
        case "BooleanField" if not field.null:
            return Columns([name], bool)
        case "DateTimeField":  # SQLite keeps no time zone.
            return Columns([name], lambda time: time and time.replace(tzinfo=time.tzinfo or UTC))
    return Columns([name])
