"""Plain SQL gives what the ORM would."""

from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.db import transaction

from annotation.models import Assignment, Change, Item, sql
from tests.support.cast import add_item
from tests.support.filled import fill


def typed_fields(rows):
    values = ([getattr(row, f.attname) for f in row._meta.concrete_fields] for row in rows)
    return [[(type(value), value) for value in row] for row in values]


def test_every_table_reads_as_through_the_orm(study, cast):
    fill(study, cast)
    models = [m for m in apps.get_app_config("annotation").get_models() if m.objects.exists()]

    for model in models:
        expected = typed_fields(model.objects.order_by("pk"))
        assert typed_fields(sql.select(model, "TRUE ORDER BY id")) == expected
    assert len(models) > 10


@pytest.mark.parametrize("content", [None, {}, {"note": "100% 'sûr' \\ \U0001f6a2"}])
def test_created_rows_come_back_equal(study, cast, content):
    summary = add_item(study).summary
    changes = [Change(summary=summary, subject="s", version=n, content=content) for n in (1, 2)]

    with transaction.atomic():
        sql.create(changes)

    assert typed_fields(Change.objects.order_by("version")) == typed_fields(changes)
    assert Change.objects.filter(content__isnull=True).exists() == (content is None)


def test_update_writes_only_the_named_fields_of_its_row(study, cast):
    item, moment = add_item(study), datetime(2025, 3, 1, 2, 3, 4, 567, UTC)
    own, other = (item.assignments.create(annotator=user) for user in (cast.a1, cast.a2))
    own.state, own.finished_at, own.saw_others = Assignment.State.DONE, moment, True

    sql.update(own, "state", "finished_at")

    stored = Assignment.objects.values_list("state", "finished_at", "saw_others")
    assert stored.get(pk=own.pk) == ("done", moment, False)
    assert stored.get(pk=other.pk) == ("held", None, False)


def test_among_nothing_is_nothing(study):
    first, second, _ = (add_item(study) for _ in range(3))

    assert sql.select_among(Item, "id", []) == []
    assert sql.select_among(Item, "id", [first.pk, second.pk], "id > %s", first.pk) == [second]
