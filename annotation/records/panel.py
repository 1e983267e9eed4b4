"""Whose answers count, and what final label they give.

The report, the exports and adjudication all ask here. `queries/panel.py` says the same in SQL, for
lists, and a property test holds the two together.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from annotation.records.labels import Answer, FinalLabel, Status
from annotation.records.types import (
    AssignmentState,
    EntityRecord,
    ItemKind,
    ItemRecord,
    LabelRecord,
    MarkRecord,
    Person,
    SummaryRecord,
)

_Vote = TypeVar("_Vote")


class Panel:
    """The annotators whose labels count on one item: those who have finished it."""

    def __init__(self, item: ItemRecord | None) -> None:
        work = item.assignments if item else ()
        self.annotators = {
            one.annotator.name: one.annotator for one in work if one.state == AssignmentState.DONE
        }
        self.finished = item is not None and item.finished

    def labels(self, entity: EntityRecord) -> list[LabelRecord]:
        return [label for label in entity.labels if label.annotator.name in self.annotators]

    def judges(self, entity: EntityRecord) -> bool:
        """The item asks about it, or someone who counts added it, or it has a verdict."""
        return bool(entity.to_label or entity.verdict or self.labels(entity))

    def final_label(self, entity: EntityRecord) -> FinalLabel | None:
        if not self.judges(entity):
            return None
        answers = tuple([label.answer for label in self.labels(entity)])
        verdict = entity.verdict.answer if entity.verdict else None
        return _final_label(answers, verdict, finished=self.finished, added=entity.added)

    def final_person(self, entity: EntityRecord) -> Person:
        """The author of a final label in a file. Simulated if any of those who settled it is."""
        adjudicator = entity.verdict and entity.verdict.adjudicator
        deciders = [adjudicator] if adjudicator else list(self.annotators.values())
        return Person("final", any(person.simulated for person in deciders))


def in_figures(summary: SummaryRecord) -> bool:
    """Practice and check items are not, since their errors may be planted."""
    return summary.item is None or summary.item.kind == ItemKind.STUDY


def is_settled(summary: SummaryRecord) -> bool:
    """It is an item, and none of its entities is unanswered or unresolved."""
    panel = Panel(summary.item)
    finals = map(panel.final_label, filter(panel.judges, summary.entities))
    return summary.item is not None and all(final and final.resolved for final in finals)


def mark_counts(summary: SummaryRecord, mark: MarkRecord) -> bool:
    """Only once its author has reviewed the whole text."""
    return any(review.annotator == mark.annotator for review in summary.readings)


def final_label(
    answers: Sequence[Answer], verdict: Answer | None, *, finished: bool, added: bool = False
) -> FinalLabel | None:
    """The verdict, or else each axis by strict majority; None while answers are still due.

    `finished` says that everyone assigned has answered. An entity that an annotator `added`
    was not put to the others, so only a verdict settles it.
    """
    if verdict:
        return FinalLabel(verdict.status, verdict.origin, verdict.usage)
    if not finished:
        return None
    if added:
        return FinalLabel(Status.ANSWERED)
    if majority([a.status for a in answers]) is Status.NOT_ENTITY:
        return FinalLabel(Status.NOT_ENTITY)
    return FinalLabel(
        Status.ANSWERED,
        majority([a.origin for a in answers]),
        majority([a.usage for a in answers]),
    )


_final_label = lru_cache(maxsize=4_096)(final_label)  # Few sets of answers differ.


def majority(votes: Sequence[_Vote]) -> _Vote | None:
    """The vote that more than half gave, if there is one."""
    return next((vote for vote, count in Counter(votes).items() if 2 * count > len(votes)), None)
