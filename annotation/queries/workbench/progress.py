"""How far one annotator has come. Checks count like any item, so that they stay hidden."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Item, Label, Study, User
from annotation.queries.consistency import consistent_read
from annotation.queries.workbench.queue import count_new_items, unfinished_work


@dataclass(frozen=True)
class Progress:
    done: int
    left: int
    """The most that they could still be given: others may take some of it."""


def own_assignments(study: Study, user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        annotator=user, item__study=study, item__kind__in=[Item.Kind.STUDY, Item.Kind.CHECK]
    )


def annotator_progress(study: Study, user: User) -> Progress:
    with consistent_read():  # Their page fetches ahead meanwhile, moving items between counts.
        return Progress(
            done=own_assignments(study, user).filter(state=Assignment.State.DONE).count(),
            left=count_new_items(study, user) + len(unfinished_work(study, user)),
        )


def earlier_assignments(study: Study, user: User) -> QuerySet[Assignment]:
    """What they finished, skipped or began, the latest first."""
    own = own_assignments(study, user).alias(
        begun=Exists(Label.objects.filter(assignment=OuterRef("pk")))
    )
    untouched = [Assignment.State.HELD, Assignment.State.LAPSED]
    worked_on = own.exclude(state__in=untouched, begun=False)
    return worked_on.select_related("item__summary").order_by("-given_at", "-pk")
