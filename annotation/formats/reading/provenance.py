"""Where summaries came from: the keys of a native line about runs and draws."""

from annotation.formats.reading import values
from annotation.formats.reading.values import Keys
from annotation.formats.terms import checked_terms
from annotation.records.types import (
    GenerationRecord,
    JobRecord,
    RunRecord,
    SampleRecord,
    StudyRecord,
)

GENERATION_KEYS = frozenset(
    ("run", "position", "strategy", "parameters", "log_probability", "token_count", "selected_by")
)


def is_generated(row: Keys) -> bool:
    """A lone `run` or `strategy` is some other program's column."""
    if isinstance(row.get("selected_by"), list):
        return True
    return isinstance(row.get("strategy"), str) and type(row.get("log_probability")) is float


def read_generation(row: Keys) -> GenerationRecord:
    return GenerationRecord(
        values.text(row, "strategy", 20),
        values.mapping(row, "parameters"),
        values.number(row, "log_probability"),
        tuple(dict.fromkeys(values.texts(row, "selected_by", 40))),
        values.count(row, "token_count"),
        None if has_named_run(row) else values.count(row, "run"),
        values.count(row, "position"),
    )


def has_named_run(row: Keys) -> bool:
    """Runs are numbered here, so a name is kept as metadata."""
    return isinstance(row.get("run"), str) and not row["run"].isdecimal()


def read_jobs(row: Keys) -> tuple[JobRecord, ...]:
    return values.parts(row, "jobs", "job", _job)


def read_study(row: Keys) -> StudyRecord | None:
    if row.get("study") is None:
        return None
    keys = values.mapping(row, "study")
    return StudyRecord(
        values.parts(keys, "runs", "run", _run),
        values.parts(keys, "samples", "sample", _sample),
        values.parts(keys, "detectors", "detector", dict),
        checked_terms(values.texts(keys, "terms")),
    )


def _job(keys: Keys) -> JobRecord:
    return JobRecord(
        values.required_count(keys, "run"),
        values.flag(keys, "failed"),
        values.text(keys, "error"),
        values.text(keys, "notice"),
    )


def _run(keys: Keys) -> RunRecord:
    return RunRecord(
        values.required_count(keys, "number"),
        values.moment(keys, "created_at"),
        values.mapping(keys, "configuration"),
        values.text(keys, "fingerprint", 64),
        values.mapping(keys, "provenance"),
    )


def _sample(keys: Keys) -> SampleRecord:
    return SampleRecord(
        values.required_count(keys, "number"),
        values.moment(keys, "created_at"),
        values.text(keys, "design", 20),
        values.mapping(keys, "parameters"),
        values.required_count(keys, "seed"),
        values.count(keys, "run"),
        values.required_count(keys, "eligible"),
    )
