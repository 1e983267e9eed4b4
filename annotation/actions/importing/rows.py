"""Records as the values of their tables' columns."""

from typing import Any

from annotation.records.types import (
    AssignmentRecord,
    EntitiesFrom,
    EntityRecord,
    GenerationRecord,
    ItemRecord,
    LabelRecord,
    MarkRecord,
    Scores,
    SummaryRecord,
    VerdictRecord,
)

Values = dict[str, Any]

_NO_SPAN = (None, None)
NOT_GENERATED = GenerationRecord("", {}, None)
NOT_SCORED = Scores(None, None)


def summary_values(summary: SummaryRecord) -> Values:
    made, scores = summary.generation or NOT_GENERATED, summary.scores or NOT_SCORED
    return {
        "text": summary.text,
        "system": summary.system,
        "metadata": summary.metadata,
        "position": made.position,
        "strategy": made.strategy,
        "parameters": made.parameters,
        "log_probability": made.log_probability,
        "token_count": made.token_count,
        "entities_given": summary.entities_from is EntitiesFrom.FILE,
        "scored": summary.scores is not None,
        "nehr": scores.nehr,
        "nehr_exact": scores.nehr_exact,
        "rouge1": scores.rouge1,
        "rouge2": scores.rouge2,
        "rouge_l": scores.rouge_l,
        "entailment": scores.entailment,
        "support": scores.support,
        "rules_version": scores.rules_version,
        "language": scores.language,
        "notices": list(scores.notices),
    }


def entity_values(summary_id: int, text: str, entity: EntityRecord) -> Values:
    match = entity.match
    return {
        "summary_id": summary_id,
        "text": text[entity.start : entity.end],
        "start": entity.start,
        "end": entity.end,
        "type": entity.type,
        "metadata": entity.metadata,
        "match": str(match.kind) if match else "",
        "rule": (match and match.rule) or "",
        "source_start": match and match.source_start,
        "source_end": match and match.source_end,
        "support": entity.support,
        "to_label": entity.to_label,
        "draw_chance": entity.draw_chance,
        "added": entity.added,
    }


def item_values(item: ItemRecord) -> Values:
    return {
        "kind": str(item.kind),
        "systems": list(item.systems),
        "draw_chance": item.draw_chance,
        "annotators_wanted": item.annotators_wanted,
        "places_taken": item.places_taken,
        "finished": item.finished,
    }


def assignment_values(assignment: AssignmentRecord) -> Values:
    return {
        "state": str(assignment.state),
        "active_seconds": assignment.active_seconds,
        "saw_others": assignment.saw_others,
    }


def label_values(label: LabelRecord) -> Values:
    values, earlier = _judgement_values(label), label.independent
    values["evidence_start"], values["evidence_end"] = label.evidence or _NO_SPAN
    values["suggested"] = label.suggested
    values["independent_status"] = str(earlier.status) if earlier else ""
    values["independent_origin"] = str((earlier and earlier.origin) or "")
    values["independent_usage"] = str((earlier and earlier.usage) or "")
    return values


def verdict_values(verdict: VerdictRecord) -> Values:
    return _judgement_values(verdict) | {"outdated": verdict.outdated}


def mark_values(mark: MarkRecord) -> Values:
    values: Values = {"labels": list(mark.labels), "note": mark.note, "metadata": mark.metadata}
    values["start"], values["end"] = mark.span or _NO_SPAN
    values["source_start"], values["source_end"] = mark.source_span or _NO_SPAN
    return values


def _judgement_values(judgement: LabelRecord | VerdictRecord) -> Values:
    start, end = judgement.corrected or _NO_SPAN
    return {
        "status": str(judgement.answer.status),
        "origin": str(judgement.answer.origin or ""),
        "usage": str(judgement.answer.usage or ""),
        "note": judgement.note,
        "corrected_start": start,
        "corrected_end": end,
    }
