"""Lets someone download everyone's answers, unless that would end their blindness."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.actions.workbench.exposure import record_exposure
from annotation.errors import Conflict
from annotation.models import Item, Label, Mark, Study, User, Verdict
from annotation.queries.workbench.blindness import items_still_to_label
from annotation.wording import counted


def check_download(study: Study, user: User) -> None:
    waiting = _answered_by_others(items_still_to_label(study, user), user).count()
    if waiting:
        raise Conflict(
            f"This file would show you others' answers on {counted(waiting, 'item')} that you "
            "still have to label. Finish labelling, give up your annotator role, or ask a "
            "researcher who is not an annotator."
        )


def admit_download(study: Study, user: User) -> None:
    """Call it before sending a file that holds labels."""
    check_download(study, user)
    record_exposure(user, _answered_by_others(study.items.all(), user))


def _answered_by_others(items: QuerySet[Item], user: User) -> QuerySet[Item]:
    labels = Label.objects.filter(assignment__item=OuterRef("pk"))
    return items.filter(
        Exists(labels.exclude(assignment__annotator=user))
        | Exists(Verdict.objects.filter(entity__summary=OuterRef("summary")))
        | Exists(Mark.objects.filter(summary=OuterRef("summary")).exclude(annotator=user))
    )
