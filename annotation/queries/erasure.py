"""Finds a participant who asks to be erased, and says what would be lost."""

from django.db.models import Q

from annotation.errors import Conflict, NotFound
from annotation.models import Item, Label, Participant, Study
from annotation.queries.consistency import consistent_read
from annotation.queries.exclusions import verdicts_involving
from annotation.wording import counted, if_any, listed
from pipeline.storable import storable


def find_participant(study: Study, who: str, *, by_id: bool = True) -> Participant:
    """By their name here or their id on the platform, which no message repeats."""
    who = storable(who.strip())
    named = Q(user__username=who) | (Q(platform_id=who) if who and by_id else Q())
    found = list(study.participants.filter(named).select_related("user", "study"))
    if not found:
        raise NotFound("No participant of this study has that id or name. Letter case matters.")
    if len(found) > 1:
        raise Conflict("That is one participant's name and another's id. Choose on the page.")
    return found[0]


@consistent_read()
def erasure_consequences(participant: Participant, ids_only: bool) -> list[str]:
    study, user = participant.study, participant.user
    made_since = study.snapshots.filter(created_at__gte=participant.started_at).order_by("pk")
    snapshots = [f'"{name}"' for name in made_since.values_list("name", flat=True)]
    sentences = [
        f"The platform ids and the comment of {user.username} will be erased for good.",
    ]
    if ids_only:
        sentences.append("Their work and the record of their consent stay, under that name alone.")
    else:
        labels = Label.objects.filter(assignment__annotator=user).count()
        done = user.assignments.filter(state="done", item__kind=Item.Kind.STUDY).count()
        sentences += [
            f"So will the record of their consent, {counted(labels, 'label')}, "
            f"{counted(user.marks.count(), 'mark')}, and all their notes, responses, practice and "
            "history. They leave the report's counts of participants and exclusions too.",
            if_any(done, "item", "{} will go out again, to other annotators."),
            if_any(
                verdicts_involving(study, user).count(),
                "verdict",
                "{} rested on their labels, and will be flagged for an adjudicator.",
            ),
        ]
        if snapshots:
            sentences.append(
                "Snapshots never change. Delete those that were taken since they joined, which "
                f"hold their work so far but not their ids: {listed(snapshots)}."
            )
    sentences.append("They leave every payment list, so pay them first. They can then join again.")
    sentences.append(
        f"Every backup or copy of the database made since {participant.started_at:%Y-%m-%d} holds "
        "their ids and work. That includes those that upgrades leave in NEHR_HOME."
        + " Exports made since then hold their work."
        * (not ids_only)
    )
    return list(filter(None, sentences))
