"""The table of each record. Only a field that has no column of its own name is listed."""

from functools import cache

from annotation import models
from annotation.records import types
from annotation.records.labels import Answer
from annotation.records.types import Span, bounds
from annotation.storage.columns import Columns, Table
from pipeline.entities import Match, MatchKind


def _span(prefix: str = "") -> Columns:
    return Columns([f"{prefix}start", f"{prefix}end"], Span.stored, bounds)


def _answer(prefix: str = "") -> Columns:
    """All three columns are empty where there is none."""
    axes = ("status", "origin", "usage")
    return Columns(
        [f"{prefix}{axis}" for axis in axes],
        cache(lambda *stored: Answer.parse(*stored) if any(stored) else None),
        cache(lambda answer: [str(getattr(answer, axis, None) or "") for axis in axes]),
    )


_MATCH_KINDS = {kind.value: kind for kind in MatchKind}
_MATCH = Columns(
    ["match", "rule", "source_start", "source_end"],
    lambda kind, rule, *span: Match(_MATCH_KINDS[kind], rule or None, *span) if kind else None,
    lambda m: (str(m.kind), m.rule or "", m.source_start, m.source_end) if m else _NO_MATCH,
)
_NO_MATCH = ("", "", None, None)
_FAILED = Columns(
    ["state"],
    lambda state: state == models.Job.State.FAILED,
    lambda failed: [models.Job.State.FAILED if failed else models.Job.State.DONE],
)

RUN = Table(models.Run, types.RunRecord)
SAMPLE = Table(models.Sample, types.SampleRecord, ["run"])
DOCUMENT = Table(models.Document, types.DocumentRecord, ["jobs"], id=Columns(["key"]))
JOB = Table(models.Job, types.JobRecord, ["run"], failed=_FAILED)
SUMMARY = Table(
    models.Summary,
    types.SummaryRecord,
    ["entities", "entities_from", "scores", "generation", "item", "marks", "readings"],
)
SCORES = Table(models.Summary, types.Scores, ["run"])
GENERATION = Table(models.Summary, types.GenerationRecord, ["run", "selected_by"])
ENTITY = Table(models.Entity, types.EntityRecord, ["labels", "verdict"], match=_MATCH)
ITEM = Table(models.Item, types.ItemRecord, ["sample", "assignments"])
ASSIGNMENT = Table(models.Assignment, types.AssignmentRecord, ["annotator"])
LABEL = Table(
    models.Label,
    types.LabelRecord,
    ["annotator"],
    answer=_answer(),
    independent=_answer("independent_"),
    corrected=_span("corrected_"),
    evidence=_span("evidence_"),
)
VERDICT = Table(
    models.Verdict,
    types.VerdictRecord,
    ["adjudicator"],
    answer=_answer(),
    corrected=_span("corrected_"),
)
MARK = Table(
    models.Mark, types.MarkRecord, ["annotator"], span=_span(), source_span=_span("source_")
)
TEXT_REVIEW = Table(models.TextReview, types.ReadingRecord, ["annotator"])
