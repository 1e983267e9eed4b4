"""A study as records, in flat memory and a fixed number of queries.

Each table is read by one cursor in the order of summaries, and the cursors are merged. Call these
inside `consistent_read` or a transaction.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation import models
from annotation.queries.cursors import BySummary, Row, parsed
from annotation.records.labels import Answer
from annotation.records.types import (
    AssignmentRecord,
    DocumentRecord,
    EntitiesFrom,
    EntityRecord,
    GenerationRecord,
    ItemRecord,
    JobRecord,
    LabelRecord,
    MarkRecord,
    Person,
    ReadingRecord,
    Record,
    RunRecord,
    SampleRecord,
    Scores,
    Span,
    StudyRecord,
    SummaryRecord,
    VerdictRecord,
)
from pipeline.entities import Match, MatchKind

Rename = Callable[[str], str]
"""From a username to the name that a file shows."""

_answer = cache(Answer.parse)
_match_kind = cache(MatchKind)
_ANSWER = ("status", "origin", "usage")
_REMARKS = ("note", "corrected_start", "corrected_end")
_ANNOTATOR = ("annotator__username", "annotator__is_simulated")
_OUTCOMES = (models.Job.State.DONE, models.Job.State.FAILED)


class Stored(NamedTuple):
    document_id: int
    summary_id: int | None
    record: Record


def study_records(study: models.Study, rename: Rename | None = None) -> Iterator[Record]:
    """Every summary in the order in which it was added, and every document that has none."""
    summaries = stored_summaries(study.summaries.all(), rename)
    merged = heapq.merge(summaries, _bare_documents(study), key=itemgetter(0))
    records = (stored.record for stored in merged)
    about = _study_record(study)
    if first := next(records, None):
        yield first if about == StudyRecord() else replace(first, study=about)
    yield from records


def stored_summaries(
    summaries: QuerySet[models.Summary], rename: Rename | None = None
) -> Iterator[Stored]:
    parts = _Parts(summaries.values("pk"), rename)
    rows = summaries.order_by("pk").values(
        *("pk", "document", "document__key", "document__source", "document__reference"),
        *("document__metadata", "text", "system", "metadata", "entities_given", "scored"),
        *("nehr", "nehr_exact", "rouge1", "rouge2", "rouge_l", "entailment", "scored_in__number"),
        *("strategy", "parameters", "log_probability", "token_count", "run__number", "position"),
        *("document__language", "support", "rules_version", "language", "notices"),
    )
    for row in rows.iterator(chunk_size=100):
        document = DocumentRecord(
            row["document__key"],
            row["document__source"],
            row["document__reference"],
            row["document__metadata"],
            tuple(map(_job, parts.jobs.take(row["pk"]))),
            row["document__language"],
        )
        yield Stored(row["document"], row["pk"], Record(document, parts.summary(row)))


class _Parts:
    """All that hangs from the summaries, which must be asked for in order."""

    def __init__(self, ids: QuerySet[Any, Any], rename: Rename | None) -> None:
        def cursor(model: Any, path: str, order: str, *fields: Any, **only: Any) -> BySummary:
            rows = model.objects.filter(**{f"{path}__in": ids}, **only)
            return BySummary(rows, path, order.split(), fields)

        self.rename = rename
        # Most labels are alike, and a record is immutable, so they share one.
        self.person = cache(self._person)
        self.label = lru_cache(maxsize=2_000)(self._label)
        self.jobs = cursor(
            *(models.Job, "document__summaries", "run__number"),
            *("run__number", "state", "error", "notice"),
            state__in=_OUTCOMES,
        )
        self.selections = cursor(models.Selection, "summary", "pk", "selector")
        self.entities = cursor(
            *(models.Entity, "summary", "pk", "pk", "start", "end", "type"),
            *("match", "rule", "source_start", "source_end", "metadata"),
            *("to_label", "draw_chance", "added", "support"),
        )
        self.items = cursor(
            *(models.Item, "summary", "", "kind", "annotators_wanted", "finished", "systems"),
            *("sample__number", "draw_chance"),
        )
        self.assignments = cursor(
            *(models.Assignment, "item__summary", "pk", "pk", *_ANNOTATOR),
            *("state", "active_seconds", "saw_others"),
        )
        self.labels = cursor(
            *(models.Label, "entity__summary", "entity pk", "entity", "assignment", *_ANSWER),
            *(f"independent_{axis}" for axis in _ANSWER),
            *(*_REMARKS, "evidence_start", "evidence_end", "suggested"),
        )
        self.verdicts = cursor(
            *(models.Verdict, "entity__summary", "", "entity", *_ANSWER),
            *("adjudicator__username", "adjudicator__is_simulated", *_REMARKS, "outdated"),
        )
        self.marks = cursor(
            *(models.Mark, "summary", "pk", *_ANNOTATOR, "start", "end", "labels"),
            *("source_start", "source_end", "note", "metadata"),
        )
        self.readings = cursor(models.TextReview, "summary", "pk", *_ANNOTATOR, "assumed")

    def summary(self, row: dict[str, Any]) -> SummaryRecord:
        pk = row["pk"]
        assignments = self.assignments.take(pk)
        entities = self._entities(pk, {a[1]: a[2:4] for a in assignments})
        found = row["scored"] or any(not entity.added for entity in entities)
        tagged = EntitiesFrom.TAGGER if found else None
        return SummaryRecord(
            row["text"],
            row["system"],
            row["metadata"],
            entities,
            EntitiesFrom.FILE if row["entities_given"] else tagged,
            _scores(row) if row["scored"] else None,
            _generation(row, tuple(selector for _, selector in self.selections.take(pk))),
            next((self._item(item, assignments) for item in self.items.take(pk)), None),
            tuple(map(self._mark, self.marks.take(pk))),
            tuple(ReadingRecord(self.person(*r[1:3]), bool(r[3])) for r in self.readings.take(pk)),
        )

    def _entities(self, pk: int, authors: dict[int, Row]) -> tuple[EntityRecord, ...]:
        labels = defaultdict(list)
        for label in self.labels.take(pk):
            labels[label[1]].append(self.label(authors[label[2]], label[3:]))
        verdicts = {verdict[1]: self._verdict(verdict) for verdict in self.verdicts.take(pk)}
        return tuple(
            _entity(row, tuple(labels[row[1]]), verdicts.get(row[1]))
            for row in self.entities.take(pk)
        )

    def _person(self, username: str, simulated: bool) -> Person:
        return Person(self.rename(username) if self.rename else username, bool(simulated))

    def _label(self, author: Row, row: Row) -> LabelRecord:
        note, corrected, evidence, suggested = row[6], row[7:9], row[9:11], row[11]
        return LabelRecord(
            self.person(*author),
            _answer(*row[:3]),
            _answer(*row[3:6]) if row[3] else None,
            note,
            Span.stored(*corrected),
            Span.stored(*evidence),
            bool(suggested),
        )

    def _verdict(self, row: Row) -> VerdictRecord:
        _, _, *answer, name, simulated, note, start, end, outdated = row
        adjudicator = None if name is None else self.person(name, simulated)
        return VerdictRecord(
            _answer(*answer), adjudicator, note, Span.stored(start, end), bool(outdated)
        )

    def _item(self, row: Row, assignments: list[Row]) -> ItemRecord:
        _, kind, wanted, finished, systems, sample, chance = row
        work = tuple(
            AssignmentRecord(self.person(name, simulated), state, seconds, bool(saw_others))
            for _, _, name, simulated, state, seconds, saw_others in assignments
        )
        systems = tuple(parsed(systems))
        return ItemRecord(kind, wanted, bool(finished), systems, sample, chance, work)

    def _mark(self, row: Row) -> MarkRecord:
        _, name, simulated, start, end, labels, source_start, source_end, note, stored = row
        author, metadata = self.person(name, simulated), parsed(stored)
        if self.rename and "annotator_name" in metadata:
            metadata["annotator_name"] = author.name
        spans = Span.stored(start, end), Span.stored(source_start, source_end)
        return MarkRecord(author, spans[0], tuple(parsed(labels)), spans[1], note, metadata)


def _entity(
    row: Row, labels: tuple[LabelRecord, ...], verdict: VerdictRecord | None
) -> EntityRecord:
    _, _, start, end, kind, match, rule, first, last, metadata, to_label, chance, added = row[:-1]
    found = Match(_match_kind(match), rule or None, first, last) if match else None
    return EntityRecord(
        start,
        end,
        kind,
        found,
        parsed(metadata),
        bool(to_label),
        chance,
        bool(added),
        labels,
        verdict,
        support=row[-1],
    )


def _scores(row: dict[str, Any]) -> Scores:
    names = ("nehr", "nehr_exact", "rouge1", "rouge2", "rouge_l", "entailment", "scored_in__number")
    scores = Scores(*itemgetter(*names, "support", "rules_version", "language")(row))
    return replace(scores, notices=tuple(row["notices"])) if row["notices"] else scores


def _generation(row: dict[str, Any], selected_by: tuple[str, ...]) -> GenerationRecord | None:
    if not (row["strategy"] or selected_by or row["run__number"] is not None):
        return None
    return GenerationRecord(
        row["strategy"],
        row["parameters"],
        row["log_probability"],
        selected_by,
        row["token_count"],
        row["run__number"],
        row["position"],
    )


def _job(row: Row) -> JobRecord:
    run, state, error, notice = row[-4:]
    return JobRecord(run, state == models.Job.State.FAILED, error, notice)


def _bare_documents(study: models.Study) -> Iterator[Stored]:
    documents = study.documents.filter(summaries=None)
    rows = documents.order_by("pk", "jobs__run__number").values_list(
        *("pk", "key", "source", "reference", "metadata", "language"),
        *("jobs__run__number", "jobs__state", "jobs__error", "jobs__notice"),
    )
    for pk, group in groupby(rows.iterator(chunk_size=100), key=itemgetter(0)):
        joined = list(group)
        jobs = tuple(_job(row) for row in joined if row[-3] in _OUTCOMES)
        _, key, source, reference, metadata, language = joined[0][:6]
        document = DocumentRecord(key, source, reference, metadata, jobs, language)
        yield Stored(pk, None, Record(document))


def _study_record(study: models.Study) -> StudyRecord:
    runs = study.runs.order_by("number").values_list(
        "number", "created_at", "configuration", "fingerprint", "provenance"
    )
    samples = study.samples.order_by("number").values_list(
        "number", "created_at", "design", "parameters", "seed", "run__number", "eligible"
    )
    return StudyRecord(
        tuple(RunRecord(*run) for run in runs),
        tuple(SampleRecord(*sample) for sample in samples),
        tuple(sorted(study.detectors, key=itemgetter("name"))),
        tuple(study.terms),
    )
