"""FaithBench samples to records: marks and readings, with no item."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotation.formats import limits
from annotation.formats.reading import values
from annotation.formats.reading.judgements import read_mark_labels
from annotation.formats.reading.rows import read_source
from annotation.formats.reading.values import Keys
from annotation.records.types import (
    FAITHBENCH,
    DocumentRecord,
    MarkRecord,
    Person,
    ReadingRecord,
    Record,
    Reviewed,
    SummaryRecord,
)
from pipeline.errors import NehrError

_SAMPLE_KEYS = frozenset(("source", "summary", "annotations", "metadata"))
_SPAN_KEYS = (f"{text}_{key}" for text in ("summary", "source") for key in ("span", "start", "end"))
_MARK_KEYS = frozenset(("annotator_id", "annotator", "simulated", "label", "note", *_SPAN_KEYS))


def is_sample(row: Any) -> bool:
    return isinstance(row, dict) and {"sample_id", "annotations"} <= row.keys()


def batch_readers(rows: Iterable[tuple[str, Any]]) -> list[Person]:
    """The files don't say who read a sample, so everyone who marked any is taken to have."""
    readers: dict[Person, None] = {}
    for _, row in rows:
        try:
            if is_sample(row):
                readers |= dict.fromkeys(values.parts(row, "annotations", "annotation", _author))
        except NehrError:
            continue  # `read_sample` reports it, with its place.
    return list(readers)


def read_sample(row: Keys, readers: Sequence[Person], place: str) -> Record:
    source, text = read_source(row, "source"), values.text(row, "summary", limits.SUMMARY)
    if row.get("summary") is None:
        raise NehrError('"summary" is missing')
    metadata = values.mapping(row, "metadata")
    own_keys = {key: value for key, value in row.items() if key not in _SAMPLE_KEYS}
    # Our own exports say who read what. Those names are kept once, as readings.
    stated = _stated_readings(metadata)
    kept = {key: value for key, value in metadata.items() if stated is None or key != "readers"}
    summary = SummaryRecord(
        text,
        values.name(metadata, "summarizer"),
        kept | {FAITHBENCH: own_keys},
        marks=values.parts(row, "annotations", "annotation", lambda a: _mark(a, source, text)),
        readings=tuple(ReadingRecord(r, assumed=True) for r in readers)
        if stated is None
        else stated,
    )
    document = DocumentRecord(values.name(metadata, "document_id") or None, source)
    return Record(document, summary, place=place)


def _stated_readings(metadata: Keys) -> tuple[ReadingRecord, ...] | None:
    if metadata.get("reviewed") not in list(Reviewed):
        return None
    readings = values.parts(
        metadata,
        "readers",
        "reader",
        lambda keys: ReadingRecord(_author(keys), values.flag(keys, "assumed")),
    )
    return tuple({reading.annotator.name: reading for reading in readings}.values())


def _author(keys: Keys) -> Person:
    return values.person(keys, "annotator" if _has_readme_key(keys) else "annotator_id")


def _has_readme_key(keys: Keys) -> bool:
    return "annotator" in keys and "annotator_id" not in keys


def _mark(keys: Keys, source: str, summary: str) -> MarkRecord:
    return MarkRecord(
        _author(keys),
        values.span(keys, "summary_", summary, "summary", "summary_span"),
        read_mark_labels(keys, "label"),
        values.span(keys, "source_", source, "source", "source_span"),
        values.text(keys, "note"),
        {key: value for key, value in keys.items() if key not in _MARK_KEYS},
    )
