"""The rules of `records/panel.py` in SQL, for lists. A property test holds the two together."""

from functools import reduce
from operator import or_

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.models import Assignment, Item, Label
from annotation.records.labels import Origin, Status, Usage

IN_FIGURES = Q(item=None) | Q(item__kind=Item.Kind.STUDY)
"""A filter on summaries."""


def counted_assignments() -> QuerySet[Assignment]:
    return Assignment.objects.filter(_counts())


def counted_labels() -> QuerySet[Label]:
    return Label.objects.filter(_counts("assignment__"))


def answered(item: str = "pk") -> Exists:
    """Somebody's labels count on the item that this field of the outer query names."""
    return Exists(counted_assignments().filter(item=OuterRef(item)))


def no_majority() -> Exists:
    """A filter on entities: those with labels that `final_label` leaves unresolved."""
    axes: dict[str, list[str]] = {
        "origin": [*Origin],
        "usage": [*Usage],
        "status": [Status.NOT_ENTITY],
    }
    twice = {
        f"twice_{value}": 2 * Count("pk", filter=Q(**{axis: value}))
        for axis, values in axes.items()
        for value in values
    }
    origin, usage, removed = (
        reduce(or_, (Q(**{f"twice_{value}__gt": F("voters")}) for value in values))
        for values in axes.values()
    )
    votes = counted_labels().filter(entity=OuterRef("pk")).values("entity")
    return Exists(votes.annotate(voters=Count("pk"), **twice).exclude((origin & usage) | removed))


def _counts(assignment: str = "") -> Q:
    return Q(**{f"{assignment}state": Assignment.State.DONE})
