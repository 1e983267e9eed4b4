"""Nobody sees others' answers on an item that they still have to label."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Exposure, Item, Membership, Role, Study, User


def items_still_to_label(study: Study, user: User) -> QuerySet[Item]:
    """The items that this person holds or may yet be given, whatever their other roles."""
    if not Membership.objects.filter(study=study, user=user, role=Role.ANNOTATOR).exists():
        return Item.objects.none()
    over = Assignment.objects.filter(
        item=OuterRef("pk"),
        annotator=user,
        state__in=[Assignment.State.DONE, Assignment.State.SKIPPED],
    )
    barred = Exposure.objects.filter(item=OuterRef("pk"), user=user)
    return study.items.filter(~Exists(over), ~Exists(barred), kind=Item.Kind.STUDY, finished=False)
