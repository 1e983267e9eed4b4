"""What people said of a summary, from the keys of a native line."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from annotation.formats.reading import values
from annotation.formats.reading.values import Keys
from annotation.records.labels import Answer, MarkLabel
from annotation.records.types import (
    AssignmentRecord,
    AssignmentState,
    EntityRecord,
    ItemKind,
    ItemRecord,
    LabelRecord,
    MarkRecord,
    Person,
    ReadingRecord,
    SummaryRecord,
    VerdictRecord,
)
from annotation.wording import quoted
from pipeline.errors import NehrError

_MISSPELT = {"Unwanted.Instrinsic": MarkLabel.INTRINSIC.value}  # So in FaithBench's README.


def read_labels(entity: Keys, source: str, summary: str) -> tuple[LabelRecord, ...]:
    labels = values.parts(entity, "labels", "label", lambda keys: _label(keys, source, summary))
    _check_once((label.annotator for label in labels), "label")
    return labels


def read_verdict(entity: Keys, summary: str) -> VerdictRecord | None:
    if entity.get("verdict") is None:
        return None
    keys = values.mapping(entity, "verdict")
    try:
        return VerdictRecord(
            _answer(keys),
            None if keys.get("adjudicator") is None else values.person(keys, "adjudicator"),
            values.text(keys, "note"),
            values.span(keys, "corrected_", summary, "summary"),
            values.flag(keys, "outdated"),
        )
    except NehrError as error:
        raise NehrError(f"verdict: {error}") from None


def read_mark_labels(keys: Keys, key: str) -> tuple[str, ...]:
    labels = tuple(_MISSPELT.get(label, label) for label in values.texts(keys, key))
    return tuple(filter(None, (values.choice({key: label}, key, MarkLabel) for label in labels)))


def with_work(summary: SummaryRecord, row: Keys, source: str) -> SummaryRecord:
    """The summary with its item, marks and readings."""
    marks = values.parts(row, "marks", "mark", lambda keys: _mark(keys, source, summary.text))
    readings = values.parts(row, "readings", "reading", _reading)
    _check_once((reading.annotator for reading in readings), "reading")
    if marks and "readings" not in row and "entities_from" not in row:
        # Not our export, which lists its readings: whoever marked it has read it.
        readings = tuple(map(ReadingRecord, dict.fromkeys(mark.annotator for mark in marks)))
    if row.get("item") is None:
        item = _finished_item(summary)
    else:
        item = _item(values.mapping(row, "item"), summary.entities)
    if not (item or marks or readings):
        return summary
    return replace(summary, item=item, marks=marks, readings=readings)


def _answer(keys: Keys) -> Answer:
    return _parse_answer(
        values.text(keys, "status", 100),
        values.text(keys, "origin", 100),
        values.text(keys, "usage", 100),
    )


@lru_cache(maxsize=64)
def _parse_answer(*words: str) -> Answer:
    return Answer.parse(*(word.strip().lower() for word in words))


def _label(keys: Keys, source: str, summary: str) -> LabelRecord:
    answer = _answer(keys)
    independent: Answer | None = answer
    if "independent" in keys:
        earlier = keys["independent"]
        independent = None if earlier is None else _answer(values.mapping(keys, "independent"))
    return LabelRecord(
        values.person(keys, "annotator"),
        answer,
        independent,
        values.text(keys, "note"),
        values.span(keys, "corrected_", summary, "summary"),
        values.span(keys, "evidence_", source, "source"),
        values.flag(keys, "suggested"),
    )


def _mark(keys: Keys, source: str, summary: str) -> MarkRecord:
    return MarkRecord(
        values.person(keys, "annotator"),
        values.span(keys, "", summary, "summary", "text"),
        read_mark_labels(keys, "labels"),
        values.span(keys, "source_", source, "source"),
        values.text(keys, "note"),
        values.mapping(keys, "metadata"),
    )


def _reading(keys: Keys) -> ReadingRecord:
    return ReadingRecord(values.person(keys, "annotator"), values.flag(keys, "assumed"))


def _assignment(keys: Keys) -> AssignmentRecord:
    return AssignmentRecord(
        values.person(keys, "annotator"),
        values.choice(keys, "state", AssignmentState) or AssignmentState.DONE,
        values.number(keys, "active_seconds", 0) or 0.0,
        values.flag(keys, "saw_others"),
    )


def _finished_item(summary: SummaryRecord) -> ItemRecord | None:
    """Labels or verdicts with no `item` beside them are finished work."""
    if not any(entity.labels or entity.verdict for entity in summary.entities):
        return None
    annotators = _annotators(summary.entities)
    selectors = summary.generation.selected_by if summary.generation else ()
    return ItemRecord(
        annotators_wanted=len(annotators),
        finished=True,
        systems=selectors or (summary.system,),
        assignments=tuple(map(AssignmentRecord, annotators)),
    )


def _item(keys: Keys, entities: Iterable[EntityRecord]) -> ItemRecord:
    systems = keys.get("systems")
    if systems is not None and not (
        isinstance(systems, list) and all(isinstance(system, str) for system in systems)
    ):
        raise NehrError('"systems" must be a list of names')
    item = ItemRecord(
        values.choice(keys, "kind", ItemKind) or ItemKind.STUDY,
        values.count(keys, "annotators_wanted"),
        values.flag(keys, "finished"),
        tuple(system.strip() for system in systems or ()),
        values.count(keys, "sample"),
        values.chance(keys, "draw_chance"),
        values.parts(keys, "assignments", "assignment", _assignment),
    )
    assigned = [assignment.annotator for assignment in item.assignments]
    _check_once(assigned, "assignment")
    for person in _annotators(entities):
        if person not in assigned:
            raise NehrError(
                f'{quoted(person.name)} has a label, but none of the "assignments" of "item". '
                'Add one, or remove "item" to import the labels as finished work'
            )
    if item.annotators_wanted is not None and item.places_taken > item.annotators_wanted:
        raise NehrError('"item" has more assignments held or done than "annotators_wanted"')
    return item


def _annotators(entities: Iterable[EntityRecord]) -> list[Person]:
    return list(dict.fromkeys(label.annotator for entity in entities for label in entity.labels))


def _check_once(people: Iterable[Person], noun: str) -> None:
    names = [person.name for person in people]
    if len(set(names)) < len(names):
        raise NehrError(f"{quoted(Counter(names).most_common(1)[0][0])} has more than one {noun}")
