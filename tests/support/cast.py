"""One study and a small fixed cast, and short ways to fill it."""

from types import SimpleNamespace

import pytest
from django.db.models import F
from rest_framework.test import APIClient

from annotation.actions.workbench.exposure import record_exposure
from annotation.models import (
    Assignment,
    Document,
    Entity,
    Item,
    Label,
    Membership,
    Role,
    Study,
    Summary,
    User,
)

SOURCE = "The ferry left Bergen on Monday with 40 passengers and reached Oslo at night."
SUMMARY = "A ferry took 50 people from Bergen to Oslo."


@pytest.fixture
def study(db):
    return Study.objects.create(slug="ferries", title="Ferries")


@pytest.fixture
def cast(study):
    other = Study.objects.create(slug="other", title="Another study")
    return SimpleNamespace(
        a1=join(study, "a1", Role.ANNOTATOR),
        a2=join(study, "a2", Role.ANNOTATOR),
        a3=join(study, "a3", Role.ANNOTATOR),
        adjudicator=join(study, "adjudicator", Role.ADJUDICATOR),
        researcher=join(study, "researcher", Role.RESEARCHER),
        admin=join(study, "admin", Role.ADMIN),
        outsider=join(other, "outsider", *Role),
        site_admin=User.objects.create(username="site-admin", is_superuser=True),
    )


def join(study, name, *roles):
    user, _ = User.objects.get_or_create(username=name)
    for role in roles:
        Membership.objects.create(study=study, user=user, role=role)
    return user


def client_of(user):
    """Signed in by session, for pages and the API alike."""
    client = APIClient()
    if user:
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def add_summary(study, text=SUMMARY, entities=("50", "Bergen", "Oslo"), source=SOURCE, **fields):
    """A scored summary whose entities are `exact` where the source holds them, else `none`."""
    document = fields.pop("document", None) or Document.objects.create(
        study=study, key=f"d{study.documents.count() + 1}", source=source
    )
    missing = [words for words in entities if words not in document.source]
    nehr = 100 * len(missing) / len(entities) if entities else None
    fields = {"system": "bart", "scored": True, "nehr": nehr, "nehr_exact": nehr, **fields}
    summary = Summary.objects.create(study=study, document=document, text=text, **fields)
    end = 0
    for words in entities:
        start = text.index(words, end)
        end = start + len(words)
        entity = Entity(summary=summary, text=words, start=start, end=end, match="none")
        if words not in missing:
            entity.match, entity.source_start = "exact", document.source.index(words)
            entity.source_end = entity.source_start + len(words)
        entity.save()
    return summary


def add_item(study, annotators=2, summary=None, **fields):
    summary = summary or add_summary(study)
    summary.entities.update(to_label=True)
    fields = {"systems": [summary.system], **fields}
    return Item.objects.create(study=study, summary=summary, annotators_wanted=annotators, **fields)


def finish(item, annotator, *answers):
    """Stores a done assignment; each answer is like "exact correct" or "unsure"."""
    assignment = Assignment.objects.create(item=item, annotator=annotator, state="done")
    entities = item.summary.entities.filter(to_label=True).order_by("start")
    for entity, answer in zip(entities, answers, strict=True):
        parts = ["answered", *answer.split()] if " " in answer else [answer, "", ""]
        values = dict(zip(["status", "origin", "usage"], parts, strict=True))
        independent = {f"independent_{name}": value for name, value in values.items()}
        Label.objects.create(entity=entity, assignment=assignment, **values, **independent)
    done = item.assignments.filter(state="done").count()
    Item.objects.filter(pk=item.pk).update(
        places_taken=F("places_taken") + 1, finished=done == item.annotators_wanted
    )
    item.refresh_from_db()
    return assignment


def see_others(user, item):
    """Someone else marks the item, and this person sees that."""
    item.summary.marks.create(annotator=User.objects.create(username="marker"), labels=["Benign"])
    record_exposure(user, Summary.objects.filter(item=item))
