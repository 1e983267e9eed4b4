"""Records that someone has seen others' answers."""

from collections.abc import Collection

from django.db.models import QuerySet

from annotation.actions.workbench.assignments import bar_from_labelling
from annotation.models import Assignment, Item, User


def record_exposure(user: User, items: QuerySet[Item] | Collection[int]) -> None:
    """Call it before showing them. Their later changes to these items stay out of agreement."""
    unexposed = Assignment.objects.filter(annotator=user, item__in=items, saw_others=False)
    if unexposed.exists():  # Most readers never labelled, and a read shouldn't wait to write.
        unexposed.update(saw_others=True)
    bar_from_labelling(user, items)
