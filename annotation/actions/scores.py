"""Stores what the pipeline found. Nothing here changes what people may have judged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.actions.locks import lock_study
from annotation.models import Document, Entity, Run, Summary
from annotation.queries.candidates import with_own_entities
from annotation.queries.unscored import keeps_its_entities
from annotation.records.scored import candidate_record, with_scores
from annotation.records.types import SummaryRecord
from annotation.storage.loading import Stored
from annotation.storage.storing import SummaryStore, entity_values
from annotation.storage.tables import MATCH_COLUMNS, match_values
from pipeline.entities import MatchKind
from pipeline.nehr import RULES_VERSION, ScoredSummary, nehr, score_entities

if TYPE_CHECKING:
    from pipeline import method

_SCORE_FIELDS = ["nehr", "nehr_exact", "rouge1", "rouge2", "rouge_l", "entailment", "support"]
_READING_FIELDS = ["rules_version", "language", "notices"]
_BATCH = 100


def score_given_entities(summaries: QuerySet[Summary]) -> int:
    """Matches the entities of the unscored summaries that came with theirs, and counts those.

    It loads no model. ROUGE is left to a later run.
    """
    from pipeline.matching import Source  # Late, so that the web process starts without it.

    waiting = summaries.filter(scored=False, entities_given=True).order_by("document", "pk")
    ids = list(waiting.values_list("pk", flat=True))
    read = lru_cache(maxsize=1)(Source)
    for first in range(0, len(ids), _BATCH):
        batch = Summary.objects.filter(pk__in=ids[first : first + _BATCH]).order_by("document")
        scores: dict[int, dict[int, ScoredSummary]] = defaultdict(dict)
        for summary in with_own_entities(batch.select_related("document")):
            entities = [entity.as_value() for entity in summary.entities.all()]
            source = read(summary.document.source, summary.known_language)
            scores[summary.study_id][summary.pk] = score_entities(source, summary.text, entities)
        for study_id, of_study in scores.items():
            store_scores(study_id, None, of_study)
    return len(ids)


@transaction.atomic
def store_scores(study_id: int, run: Run | None, scores: Mapping[int, ScoredSummary]) -> None:
    """The scores of imported summaries, by id. An item only has its nulls filled in."""
    lock_study(study_id)
    # Read again under the lock: a summary may have become an item while it was being scored.
    summaries = Summary.objects.filter(pk__in=scores)
    keeping = set(summaries.filter(keeps_its_entities()).values_list("pk", flat=True))
    items = set(summaries.filter(item__isnull=False).values_list("pk", flat=True))
    rows = list(with_own_entities(summaries))
    changed: set[Entity] = set()
    for summary in rows:
        scored, frozen = scores[summary.pk], summary.pk in items
        fields = _measures(scored)
        if summary.pk in keeping:
            changed.update(_set_support(summary, scored, frozen))
        if not (frozen and summary.scored):
            for name, value in _reading(scored).items():
                setattr(summary, name, value)
            if frozen and any(entity.match for entity in summary.entities.all()):
                summary.rules_version = None  # Some of its matches came in a file, and stay.
            if summary.pk in keeping:
                changed.update(_set_matches(summary, scored, frozen))
                matches = [MatchKind(entity.match) for entity in summary.entities.all()]
            else:
                matches = _replace_entities(summary, scored)
            fields |= _risks(matches)
            summary.scored, summary.scored_in = True, run
        for name, value in fields.items():
            if not frozen or getattr(summary, name) is None:
                setattr(summary, name, value)
    _update(Entity, list(changed), [*MATCH_COLUMNS, "support"])
    _update(Summary, rows, [*_SCORE_FIELDS, *_READING_FIELDS, "scored", "scored_in"])


def store_candidates(run: Run, document: Document, selection: "method.Selection") -> None:
    """Call it inside the job's transaction."""
    changes = []
    for position, scored in enumerate(selection.candidates):
        summary = candidate_record(scored, run.configuration["generator"][-255:], position)
        summary = replace(summary, text=_storable(summary.text))
        changes.append((Stored(document.pk, run.pk), summary))
    SummaryStore(run.study, run_id=lambda _: run.pk).store(changes)


def record_provenance(
    run: Run, device: str, revisions: Mapping[str, str | None], versions: Mapping[str, str]
) -> None:
    """Adds to lists, since a run's workers may differ. Call it inside the job's transaction."""
    stored = Run.objects.filter(pk=run.pk)
    known = stored.values_list("provenance", flat=True).get()
    provenance = {
        "devices": _with(known.get("devices", []), device),
        "revisions": _each_with(known.get("revisions", {}), revisions),
        "versions": _each_with(known.get("versions", {}), versions),
    }
    if provenance != known:
        stored.update(provenance=provenance)


def _each_with(lists: dict[str, list[str]], new: Mapping[str, str | None]) -> dict[str, list[str]]:
    return lists | {name: _with(lists.get(name, []), value) for name, value in new.items()}


def _with(values: list[str], value: str | None) -> list[str]:
    return values if value is None or value in values else [*values, value]


def _set_matches(summary: Summary, scored: ScoredSummary, frozen: bool) -> list[Entity]:
    """Gives the entities that it changed, unsaved."""
    found = {matched.entity: matched.match for matched in scored.entities}
    changed = [entity for entity in summary.entities.all() if not (frozen and entity.match)]
    for entity in changed:
        for name, value in zip(MATCH_COLUMNS, match_values(found[entity.as_value()]), strict=True):
            setattr(entity, name, value)
    return changed


def _set_support(summary: Summary, scored: ScoredSummary, frozen: bool) -> Iterator[Entity]:
    """Gives the entities that it changed, unsaved."""
    measured = {matched.entity: matched.support for matched in scored.entities}
    for entity in summary.entities.all():
        support = measured.get(entity.as_value())
        if support is not None and not (frozen and entity.support is not None):
            entity.support = support
            yield entity


def _update(model: type[Entity] | type[Summary], rows: list[Any], fields: list[str]) -> None:
    """An upsert of rows that exist, which is much quicker than the CASEs of `bulk_update`."""
    model.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["pk"], update_fields=fields
    )


def _replace_entities(summary: Summary, scored: ScoredSummary) -> list[MatchKind]:
    found = with_scores(SummaryRecord(summary.text), scored).entities
    rows = [Entity(**entity_values(summary.pk, summary.text, entity)) for entity in found]
    if scored.support is None:  # The summary keeps its earlier support, and so do these spans.
        earlier = {(entity.start, entity.end): entity.support for entity in summary.entities.all()}
        for row in rows:
            row.support = earlier.get((row.start, row.end))
    Entity.objects.filter(summary=summary, added=False).delete()
    Entity.objects.bulk_create(rows)
    return [matched.match.kind for matched in scored.entities]


def _risks(matches: list[MatchKind]) -> dict[str, float | None]:
    return {"nehr": nehr(matches), "nehr_exact": nehr(matches, variations=False)}


def _reading(scored: ScoredSummary) -> dict[str, Any]:
    """How its matches were made."""
    values = (RULES_VERSION, scored.language, list(scored.notices))
    return dict(zip(_READING_FIELDS, values, strict=True))


def _measures(scored: ScoredSummary) -> dict[str, float | None]:
    """Only those that were measured: a run without entailment erases none."""
    measures: dict[str, float | None] = {}
    if rouge := scored.rouge:
        measures |= {"rouge1": rouge.rouge_1, "rouge2": rouge.rouge_2, "rouge_l": rouge.rouge_l}
    if scored.entailment is not None:
        measures["entailment"] = scored.entailment
    if scored.support is not None:
        measures["support"] = scored.support
    return measures


def _storable(text: str) -> str:
    """A model can write NUL, which PostgreSQL refuses. The length, and so each offset, stays."""
    return text.replace("\0", "\ufffd")
