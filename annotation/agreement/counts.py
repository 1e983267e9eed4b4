"""How much of a study is labelled, and what its figures leave out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotation.agreement.judged import JudgedEntity, JudgedItem
from annotation.labels import Origin, Status, Usage


def _open(entity: JudgedEntity) -> bool:
    return bool(entity.final and entity.final.status is Status.ANSWERED)


def _ended(entity: JudgedEntity, status: Status) -> bool:
    return bool(entity.final and entity.final.status is status)


def _answered(entity: JudgedEntity, status: Status) -> bool:
    return any(label.answer.status is status for label in entity.labels)


STATES: dict[str, Callable[[JudgedEntity], bool]] = {
    "settled": lambda e: bool(e.final and e.final.origin and e.final.usage),
    "waiting": lambda e: e.final is None,
    "unresolved_origin": lambda e: _open(e) and not (e.final and e.final.origin),
    "unresolved_usage": lambda e: _open(e) and not (e.final and e.final.usage),
    "adjudicated": lambda e: e.verdict is not None,
    "unsure": lambda e: _ended(e, Status.UNSURE),
    "not_entity": lambda e: _ended(e, Status.NOT_ENTITY),
    "added": lambda e: e.added,
    "added_confirmed": lambda e: e.added and bool(e.verdict and e.verdict.origin),
    "answered_unsure": lambda e: _answered(e, Status.UNSURE),
    "answered_not_entity": lambda e: _answered(e, Status.NOT_ENTITY),
    "preselected": lambda e: any(label.suggested for label in e.labels),
    "revised": lambda e: any(label.answer != label.independent for label in e.labels),
}
"""What can be said of an entity. Several can hold at once."""


@dataclass(frozen=True, slots=True)
class AnnotatorCounts:
    simulated: bool
    summaries: int
    labels: int
    unsure: int
    not_entity: int
    preselected: int
    marks: int


@dataclass(frozen=True, slots=True)
class Counts:
    documents: int
    summaries: int
    finished: int
    entities: int
    states: dict[str, int]
    annotators: dict[str, AnnotatorCounts]


@dataclass(frozen=True, slots=True)
class OriginCount:
    n: int
    correct: int


def study_counts(items: Sequence[JudgedItem], simulated: frozenset[str]) -> Counts:
    entities = [entity for item in items for entity in item.entities]
    labels = [label for entity in entities for label in entity.labels]
    statuses = Counter((label.annotator, label.answer.status) for label in labels)
    preselected = Counter(label.annotator for label in labels if label.suggested)
    read = Counter(reader for item in items for reader in item.readers)
    marks = Counter(mark.annotator for item in items for mark in item.marks)
    return Counts(
        documents=len({item.document for item in items}),
        summaries=len(items),
        finished=sum(item.finished for item in items),
        entities=len(entities),
        states={state: sum(map(holds, entities)) for state, holds in STATES.items()},
        annotators={
            name: AnnotatorCounts(
                simulated=name in simulated,
                summaries=read[name],
                labels=sum(statuses[name, status] for status in Status),
                unsure=statuses[name, Status.UNSURE],
                not_entity=statuses[name, Status.NOT_ENTITY],
                preselected=preselected[name],
                marks=marks[name],
            )
            for name in sorted({*read, *marks, *(name for name, _ in statuses)})
        },
    )


def origin_counts(items: Sequence[JudgedItem]) -> dict[Origin, OriginCount]:
    """Final labels. Each axis is settled apart, so `n` includes an unresolved usage."""
    finals = Counter((e.final.origin, e.final.usage) for i in items for e in i.entities if e.final)
    return {
        origin: OriginCount(
            n=sum(finals[origin, usage] for usage in (*Usage, None)),
            correct=finals[origin, Usage.CORRECT],
        )
        for origin in Origin
    }
