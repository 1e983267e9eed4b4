"""Native JSON Lines. Keys beyond the fixed shape are left out where they hold their default."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import orjson

from annotation.records.labels import Answer, Status
from annotation.records.types import (
    ENGLISH,
    AssignmentRecord,
    EntityRecord,
    GenerationRecord,
    ItemRecord,
    LabelRecord,
    MarkRecord,
    Person,
    Record,
    Span,
    StudyRecord,
    SummaryRecord,
    VerdictRecord,
)

Json = dict[str, Any]


def native_lines(records: Iterable[Record]) -> Iterator[str]:
    return (json_line(native_row(record)) for record in records)


def json_line(row: Json) -> str:
    return compact_json(row) + "\n"


def compact_json(value: Any) -> str:
    try:
        text = orjson.dumps(value).decode()
    except orjson.JSONEncodeError:  # Metadata may hold a whole number of more than 64 bits.
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # Python's `splitlines` and many editors end a line at these three too.
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def native_row(record: Record, *, judgements: bool = True) -> Json:
    """One line. Without `judgements` it has nothing that people said, as `nehr score` writes."""
    document = record.document
    row: Json = {"id": document.id, "source": document.source, "reference": document.reference}
    if document.language:
        row["language"] = document.language
    if record.summary:
        row |= summary_keys(record.summary, judgements=judgements)
    else:
        row |= {"summary": None, "system": None, "nehr": None, "nehr_exact": None, "entities": []}
    if document.metadata:
        row["document_metadata"] = in_key_order(document.metadata)
    if judgements and document.jobs:
        row["jobs"] = [asdict(job) for job in document.jobs]
    if judgements and record.study:
        row["study"] = _study(record.study)
    return row


def summary_keys(summary: SummaryRecord, *, judgements: bool = True) -> Json:
    """The part of a line that is about its summary."""
    scores = summary.scores
    entities = summary.entities if judgements else summary.own_entities
    row: Json = {
        "summary": summary.text,
        "system": summary.system or None,
        "nehr": scores and scores.nehr,
        "nehr_exact": scores and scores.nehr_exact,
        "entities": [_entity(summary, entity, judgements) for entity in entities],
        "entities_from": summary.entities_from,
        "scored": scores is not None,
    }
    if scores:
        measures = {
            "rouge1": scores.rouge1,
            "rouge2": scores.rouge2,
            "rougeL": scores.rouge_l,
            "entailment": scores.entailment,
            "support": scores.support,
            "run": scores.run if judgements else None,
        }
        if known := {name: value for name, value in measures.items() if value is not None}:
            row["scores"] = known
        row["rules_version"] = scores.rules_version
        if scores.language not in ("", ENGLISH):
            row["scored_language"] = scores.language
        if scores.notices:
            row["notices"] = list(scores.notices)
    if summary.generation:
        row |= _generation(summary.generation)
    if summary.metadata:
        row["metadata"] = in_key_order(summary.metadata)
    return row | _work(summary) if judgements else row


def in_key_order(value: Any) -> Any:
    """Stored JSON with its keys sorted, since the two databases order them differently."""
    if isinstance(value, dict):
        return {key: in_key_order(value[key]) for key in sorted(value)}
    return [in_key_order(part) for part in value] if isinstance(value, list) else value


def answer_keys(answer: Answer) -> Json:
    keys: Json = {"origin": answer.origin, "usage": answer.usage}
    if answer.status is not Status.ANSWERED:
        keys["status"] = answer.status
    return keys


def _generation(generation: GenerationRecord) -> Json:
    return {
        "run": generation.run,
        "position": generation.position,
        "strategy": generation.strategy,
        "parameters": in_key_order(generation.parameters),
        "log_probability": generation.log_probability,
        "token_count": generation.token_count,
        "selected_by": list(generation.selected_by),
    }


def _work(summary: SummaryRecord) -> Json:
    keys: Json = {}
    if summary.item:
        keys["item"] = _item(summary.item)
    if summary.marks:
        keys["marks"] = [_mark(summary.text, mark) for mark in summary.marks]
    if summary.readings:
        keys["readings"] = [
            person_keys(r.annotator) | {"assumed": r.assumed} for r in summary.readings
        ]
    return keys


def _entity(summary: SummaryRecord, entity: EntityRecord, judgements: bool) -> Json:
    match = entity.match
    keys: Json = {
        "text": summary.text[entity.start : entity.end],
        "start": entity.start,
        "end": entity.end,
        "type": entity.type or None,
        "match": match and match.kind,
        "rule": match and match.rule,
        "source_start": match and match.source_start,
        "source_end": match and match.source_end,
    }
    if entity.metadata:
        keys |= in_key_order(entity.metadata)
    if entity.support is not None:
        if "support" in keys:
            keys["imported_support"] = keys["support"]
        keys["support"] = entity.support
    if not judgements:
        return keys
    keys["labels"] = [_label(label) for label in entity.labels]
    keys["verdict"] = entity.verdict and _verdict(entity.verdict)
    if entity.to_label != (summary.item is not None):
        keys["to_label"] = entity.to_label
    if entity.draw_chance is not None:
        keys["draw_chance"] = entity.draw_chance
    if entity.added:
        keys["added"] = True
    return keys


def _label(label: LabelRecord) -> Json:
    answer, independent = label.answer, label.independent
    keys: Json = {"annotator": label.annotator.name, "origin": answer.origin, "usage": answer.usage}
    if answer.status is not Status.ANSWERED:
        keys["status"] = answer.status
    if label.annotator.simulated:
        keys["simulated"] = True
    if independent is not answer and independent != answer:
        keys["independent"] = independent and answer_keys(independent)
    if label.note:
        keys["note"] = label.note
    if label.corrected:
        keys |= _span("corrected_", label.corrected)
    if label.evidence:
        keys |= _span("evidence_", label.evidence)
    if label.suggested:
        keys["suggested"] = True
    return keys


def _verdict(verdict: VerdictRecord) -> Json:
    keys = answer_keys(verdict.answer)
    if verdict.adjudicator:
        keys |= person_keys(verdict.adjudicator, "adjudicator")
    if verdict.note:
        keys["note"] = verdict.note
    if verdict.corrected:
        keys |= _span("corrected_", verdict.corrected)
    if verdict.outdated:
        keys["outdated"] = True
    return keys


def _mark(summary: str, mark: MarkRecord) -> Json:
    keys = {
        **person_keys(mark.annotator),
        "text": mark.span and summary[slice(*mark.span)],
        **_span("", mark.span),
        "labels": list(mark.labels),
        **_span("source_", mark.source_span),
        "note": mark.note,
    }
    return keys | {"metadata": in_key_order(mark.metadata)} if mark.metadata else keys


def _item(item: ItemRecord) -> Json:
    return {
        "kind": item.kind,
        "annotators_wanted": item.annotators_wanted,
        "finished": item.finished,
        "systems": list(item.systems),
        "sample": item.sample,
        "draw_chance": item.draw_chance,
        "assignments": [_assignment(assignment) for assignment in item.assignments],
    }


def _assignment(assignment: AssignmentRecord) -> Json:
    keys = person_keys(assignment.annotator)
    keys["state"] = assignment.state
    keys["active_seconds"] = assignment.active_seconds
    keys["saw_others"] = assignment.saw_others
    return keys


def _study(study: StudyRecord) -> Json:
    keys = asdict(study)
    if not study.terms:
        del keys["terms"]
    for part in (*keys["runs"], *keys["samples"]):
        part["created_at"] = part["created_at"].isoformat()
    return in_key_order({name: list(parts) for name, parts in keys.items()})


def person_keys(person: Person, role: str = "annotator") -> Json:
    return {role: person.name, "simulated": True} if person.simulated else {role: person.name}


def _span(prefix: str, span: Span | None) -> Json:
    start, end = span or (None, None)
    return {f"{prefix}start": start, f"{prefix}end": end}
