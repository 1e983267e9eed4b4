"""Writes what is new of a batch's summaries. Merging only appends, so that is each list's tail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Model
from django.utils import timezone

from annotation import models
from annotation.actions.importing import rows
from annotation.actions.importing.additions import Additions
from annotation.actions.importing.people import People
from annotation.actions.importing.provenance import Provenance
from annotation.actions.importing.recognition import Incoming
from annotation.actions.workbench.slots import annotators, update_finished_for_all
from annotation.models.sql import insert
from annotation.records.types import AssignmentState, EntityRecord, SummaryRecord

_NOTHING = SummaryRecord("")
_NO_ENTITY = EntityRecord(0, 0)


@dataclass(slots=True)
class _Change:
    pk: int
    old: SummaryRecord
    new: SummaryRecord
    entity_ids: list[int] = field(default_factory=list)
    item_id: int | None = None
    assignment_ids: dict[str, int] = field(default_factory=dict)
    """By the annotator's name."""

    def entities(self) -> Iterator[tuple[int, EntityRecord, EntityRecord]]:
        """The id of each, as it was, and as it is to be."""
        olds = self.old.entities + (_NO_ENTITY,) * (len(self.new.entities) - len(self.old.entities))
        return zip(self.entity_ids, olds, self.new.entities, strict=True)


@dataclass(frozen=True, slots=True)
class SummaryStore:
    study: models.Study
    people: People
    provenance: Provenance
    added: Additions

    def store(self, batch: Sequence[Incoming]) -> None:
        """Sets the `pk` of those that are new."""
        changes = self._update(batch) + self._insert([one for one in batch if one.pk is None])
        self._add_entities(changes)
        self._add_items([change for change in changes if change.new.item])
        self._add_judgements([change for change in changes if change.new.item])
        self._add_marks(changes)
        self._settle([c.item_id for c in changes if c.item_id and c.old.item])

    def _insert(self, batch: list[Incoming]) -> list[_Change]:
        values = [
            rows.summary_values(one.summary)
            | {
                "study_id": self.study.pk,
                "document_id": one.document_id,
                "run_id": getattr(self.provenance.run_of(one.summary), "pk", None),
                "scored_in_id": self.provenance.run_id((one.summary.scores or rows.NOT_SCORED).run),
            }
            for one in batch
        ]
        changes = []
        for one, pk in zip(batch, insert(models.Summary, values), strict=True):
            one.pk = pk
            changes.append(_Change(pk, _NOTHING, one.summary))
        selections = [
            {"summary_id": change.pk, "selector": selector}
            for change in changes
            for selector in (change.new.generation or rows.NOT_GENERATED).selected_by
        ]
        insert(models.Selection, selections)
        self.added.summaries += len(changes)
        return changes

    def _update(self, batch: Sequence[Incoming]) -> list[_Change]:
        changes = {
            one.pk: _Change(one.pk, one.stored, one.summary)
            for one in batch
            if one.pk and one.stored and one.stored != one.summary
        }
        if not changes:
            return []
        _find_ids(changes)
        for change in changes.values():
            _update_rows(change)
            if change.new.scores and not change.old.scores:
                run_id = self.provenance.run_id(change.new.scores.run)
                models.Summary.objects.filter(pk=change.pk).update(scored_in_id=run_id)
        self.added.updated += len(changes)
        return list(changes.values())

    def _add_entities(self, changes: list[_Change]) -> None:
        new = [(c, entity) for c in changes for entity in c.new.entities[len(c.old.entities) :]]
        ids = insert(models.Entity, [rows.entity_values(c.pk, c.new.text, e) for c, e in new])
        for (change, _), pk in zip(new, ids, strict=True):
            change.entity_ids.append(pk)
        self.added.entities += len(ids)

    def _add_items(self, changes: list[_Change]) -> None:
        new = [(c, c.new.item) for c in changes if c.new.item and c.item_id is None]
        values = [
            rows.item_values(item)
            | {"study_id": self.study.pk, "summary_id": change.pk}
            | {"sample_id": self.provenance.sample_id(item.sample)}
            for change, item in new
        ]
        for (change, _), pk in zip(new, insert(models.Item, values), strict=True):
            change.item_id = pk
        self.added.items += len(new)
        self._add_assignments(changes)

    def _add_assignments(self, changes: list[_Change]) -> None:
        new = [
            (change, assignment)
            for change in changes
            if change.new.item
            for assignment in change.new.item.assignments
            if assignment.annotator.name not in change.assignment_ids
        ]
        until = timezone.now() + timedelta(minutes=self.study.hold_minutes)
        values = [
            rows.assignment_values(assignment)
            | {"item_id": change.item_id, "annotator_id": self.people.id(assignment.annotator)}
            | {"held_until": until if assignment.state == AssignmentState.HELD else None}
            for change, assignment in new
        ]
        for (change, assignment), pk in zip(new, insert(models.Assignment, values), strict=True):
            change.assignment_ids[assignment.annotator.name] = pk

    def _add_judgements(self, changes: list[_Change]) -> None:
        labels, verdicts = [], []
        for change in changes:
            for pk, old, new in change.entities():
                for label in new.labels[len(old.labels) :]:
                    values = rows.label_values(label)
                    values["entity_id"] = pk
                    values["assignment_id"] = change.assignment_ids[label.annotator.name]
                    labels.append(values)
                if new.verdict and not old.verdict:
                    author = new.verdict.adjudicator
                    ids = {"entity_id": pk, "adjudicator_id": author and self.people.id(author)}
                    verdicts.append(rows.verdict_values(new.verdict) | ids)
        self.added.labels += len(insert(models.Label, labels))
        self.added.verdicts += len(insert(models.Verdict, verdicts))

    def _add_marks(self, changes: list[_Change]) -> None:
        marks, readings = [], []
        for change in changes:
            for mark in change.new.marks[len(change.old.marks) :]:
                ids = {"summary_id": change.pk, "annotator_id": self.people.id(mark.annotator)}
                marks.append(rows.mark_values(mark) | ids)
            for reading in change.new.readings[len(change.old.readings) :]:
                ids = {"summary_id": change.pk, "annotator_id": self.people.id(reading.annotator)}
                readings.append(ids | {"assumed": reading.assumed})
        self.added.marks += len(insert(models.Mark, marks))
        insert(models.TextReview, readings)

    def _settle(self, item_ids: list[int]) -> None:
        """An item for all annotators waits for those of this study, whatever the file says."""
        if item_ids and annotators(self.study.pk).exists():
            for_all = self.study.items.filter(kind=models.Item.Kind.STUDY, annotators_wanted=None)
            update_finished_for_all(self.study.pk, for_all.filter(pk__in=item_ids))


def _find_ids(changes: dict[int, _Change]) -> None:
    entities = models.Entity.objects.filter(summary__in=changes).order_by("pk")
    for summary, pk in entities.values_list("summary", "pk"):
        changes[summary].entity_ids.append(pk)
    for summary, pk in models.Item.objects.filter(summary__in=changes).values_list("summary", "pk"):
        changes[summary].item_id = pk
    assignments = models.Assignment.objects.filter(item__summary__in=changes)
    for summary, name, pk in assignments.values_list("item__summary", "annotator__username", "pk"):
        changes[summary].assignment_ids[name] = pk


def _update_rows(change: _Change) -> None:
    old, new = change.old, change.new
    _set(models.Summary, change.pk, rows.summary_values(old), rows.summary_values(new))
    for pk, before, after in zip(change.entity_ids, old.entities, new.entities, strict=False):
        values = [rows.entity_values(change.pk, old.text, entity) for entity in (before, after)]
        _set(models.Entity, pk, *values)
        if before.verdict and before.verdict != after.verdict:
            models.Verdict.objects.filter(entity=pk).update(outdated=True)
    if old.item and new.item:
        _set(models.Item, change.item_id, rows.item_values(old.item), rows.item_values(new.item))
        for held, done in zip(old.item.assignments, new.item.assignments, strict=False):
            pk = change.assignment_ids[held.annotator.name]
            _set(models.Assignment, pk, *map(rows.assignment_values, (held, done)))


def _set(model: type[Model], pk: int | None, old: rows.Values, new: rows.Values) -> None:
    if changed := {name: value for name, value in new.items() if value != old[name]}:
        model._default_manager.filter(pk=pk).update(**changed)
