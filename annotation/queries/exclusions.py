"""Who is excluded from a study, and what excluding someone, or undoing that, would affect."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.errors import Conflict, NotFound
from annotation.models import Assignment, Exclusion, Item, Label, Response, Study, User, Verdict
from annotation.queries.consistency import consistent_read
from annotation.queries.members import known_in, roles_of, work_in
from annotation.queries.workbench.blindness import annotators
from annotation.wording import counted, if_any, listed, quoted
from pipeline.storable import storable

_FINISHED = (Assignment.State.DONE, Assignment.State.EXCLUDED)


def exclusions_of(study: Study) -> QuerySet[Exclusion]:
    return study.exclusions.select_related("annotator").order_by("annotator__username")


def find_exclusion(study: Study, name: str) -> Exclusion:
    if found := exclusions_of(study).filter(annotator__username=storable(name)).first():
        return found
    raise NotFound(f"Nobody called {quoted(name)} is excluded from this study.")


def excludable_people(study: Study) -> QuerySet[User]:
    """Whoever has worked in it, or may yet label."""
    involved = Q(pk__in=annotators(study.pk).values("user"))
    for work, author in work_in(study):
        involved |= Q(Exists(work.filter(**{author: OuterRef("pk")})))
    return User.objects.filter(involved).exclude(exclusions__study=study).order_by("username")


def excludable(study: Study, name: str) -> User:
    user = known_in(study).filter(username=storable(name)).first()
    if user is None:
        raise NotFound(
            f"This study has no member, former member or imported name {quoted(name)}. Letter "
            "case matters."
        )
    if user.linked_to:
        member = quoted(user.linked_to.username)
        raise Conflict(f"The work of {quoted(name)} is now that of {member}. Give that name.")
    if study.exclusions.filter(annotator=user).exists():
        raise Conflict(f"{quoted(name)} is excluded already.")
    return user


def verdicts_involving(study: Study, user: User) -> QuerySet[Verdict]:
    """Those that they gave, and those on entities that they labelled other than as a check."""
    labelled = _labels(study, user).filter(assignment__as_check=False).values("entity")
    involved = Q(adjudicator=user) | Q(entity__in=labelled)
    return Verdict.objects.filter(involved, entity__summary__study=study)


@consistent_read()
def exclusion_consequences(study: Study, name: str) -> list[str]:
    user = excludable(study, name)
    roles, verdicts = roles_of(study, user), verdicts_involving(study, user)
    in_study = verdicts.filter(entity__summary__item__kind=Item.Kind.STUDY)
    given = in_study.filter(adjudicator=user).count()
    sentences = [
        f"The work of {name} leaves every figure, every final label, and the FaithBench and CSV "
        f"exports: {_work(study, user)}.",
        "Nothing is deleted. The native export and new snapshots keep that work, marked as "
        "excluded, and you can undo this.",
        if_any(
            _items(study, user).exclude(annotators_wanted=None).count(),
            "item",
            "{} will go out again, to other annotators.",
        ),
        if_any(
            _items(study, user)
            .filter(finished=True, spare_slots=0, annotators_wanted__isnull=False)
            .count(),
            "finished item",
            "Until someone takes their slot, only verdicts give final labels on {}.",
        ),
        if_any(
            in_study.count() - given,
            "verdict",
            "{} rested on their labels, and will be flagged for an adjudicator to look at again.",
        ),
        if_any(given, "verdict", "{} that they gave will not count until someone confirms each."),
        if_any(
            verdicts.filter(adjudicator=user).count() - given,
            "verdict",
            "Checks and practice items keep {} of theirs as known answers.",
        ),
        f"Their access as {listed(roles)} ends at once, even in an open tab." if roles else "",
        "Nobody can join under this name, and work that is imported under it later won't count.",
        if_any(
            study.invitations.usable().count(),
            "invitation link",
            "With {} still open, they could join under a new name. Withdraw any that they have.",
        ),
        "This is no rejection: they stay on the approval list, if they finished any item."
        * study.participants.filter(user=user).exists(),
        "The report and the methods paragraph will give the reason, but not their name.",
    ]
    return list(filter(None, sentences))


@consistent_read()
def undo_consequences(study: Study, name: str) -> list[str]:
    exclusion = find_exclusion(study, name)
    user, roles = exclusion.annotator, exclusion.roles
    sentences = [
        f"The work of {name} counts again: {_work(study, user)}.",
        if_any(
            _items(study, user).filter(places_taken=F("annotators_wanted")).count(),
            "item",
            "On {}, someone has taken their slot. Both will count there.",
        ),
        "Flags that the exclusion put on verdicts are cleared. A verdict given since, without "
        "their labels, is flagged." * verdicts_involving(study, user).exists(),
        f"They get their access as {listed(roles)} back." if roles else "",
    ]
    return list(filter(None, sentences))


def _labels(study: Study, user: User) -> QuerySet[Label]:
    own = user.assignments.filter(item__study=study, state__in=_FINISHED)
    return Label.objects.filter(assignment__in=own)


def _items(study: Study, user: User) -> QuerySet[Item]:
    own = user.assignments.filter(state__in=_FINISHED)
    return study.items.filter(kind=Item.Kind.STUDY, pk__in=own.values("item"))


def _work(study: Study, user: User) -> str:
    items = _items(study, user)
    labels = _labels(study, user).filter(assignment__item__in=items)
    responses = Response.objects.filter(assignment__annotator=user, assignment__item__in=items)
    return listed(
        filter(
            None,
            [
                f"{counted(labels.count(), 'label')} on {counted(items.count(), 'item')}",
                if_any(responses.count(), "response", "{}"),
                if_any(user.marks.filter(summary__study=study).count(), "mark", "{}"),
                if_any(
                    user.readings.filter(summary__study=study).count(), "whole-text review", "{}"
                ),
            ],
        )
    )
