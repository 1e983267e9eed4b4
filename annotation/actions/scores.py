"""Stores what the pipeline found. Nothing here changes what people may have judged."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.actions.locks import lock_study
from annotation.models import Document, Entity, Run, Summary, sql
from annotation.queries.candidates import imported_candidates
from annotation.queries.pending_matches import awaiting_matches, pending_matches, waiting_ids
from annotation.queries.unscored import keeps_its_entities
from annotation.records.scored import candidate_record, scores_record, with_scores
from annotation.records.selecting import as_candidates
from annotation.records.types import SummaryRecord
from annotation.storage.loading import Stored, stored_summaries
from annotation.storage.storing import SummaryStore, entity_values
from annotation.storage.tables import MATCH_COLUMNS, SCORES, match_values
from pipeline.entities import MatchKind
from pipeline.nehr import ScoredSummary, nehr
from pipeline.served.completions import Reply
from pipeline.storable import storable

if TYPE_CHECKING:
    from pipeline import method

_OF_THE_MATCHES = ("nehr", "nehr_exact", "rules_version", "language", "notices")
"""The scores that change only when its entities are matched."""


def score_given_entities(summaries: QuerySet[Summary], among: Container[int] | None = None) -> int:
    """Matches the entities of the unscored summaries that came with theirs, and counts those.

    It loads no model. ROUGE is left to a later run.
    """
    count = 0
    for study_id in set(awaiting_matches(summaries).values_list("study", flat=True).distinct()):
        ids = waiting_ids(summaries.filter(study=study_id))
        for scores in pending_matches([pk for pk in ids if among is None or pk in among]):
            store_scores(study_id, None, scores)
            count += len(scores)
    return count


@transaction.atomic
def store_scores(study_id: int, run: Run | None, scores: Mapping[int, ScoredSummary]) -> None:
    """The scores of imported summaries, by id. An item only has its nulls filled in."""
    lock_study(study_id)
    # Read again under the lock: a summary may have become an item while it was being scored.
    summaries = Summary.objects.filter(pk__in=scores)
    keeping = set(summaries.filter(keeps_its_entities()).values_list("pk", flat=True))
    items = set(summaries.filter(item__isnull=False).values_list("pk", flat=True))
    rows, entities = list(summaries), defaultdict(list)
    for entity in sql.select_among(Entity, "summary_id", scores, "NOT added"):
        entities[entity.summary_id].append(entity)
    for summary in rows:
        scored, frozen = scores[summary.pk], summary.pk in items
        values = SCORES.values(scores_record(scored))
        of_the_matches = {name: values.pop(name) for name in _OF_THE_MATCHES}
        if summary.pk in keeping:
            of_the_matches |= _match_again(entities[summary.pk], scored, frozen)
        else:
            _replace_entities(summary, entities[summary.pk], scored)
        if not (frozen and summary.scored):
            vars(summary).update(of_the_matches, scored=True, scored_in_id=run and run.pk)
        _take_measures(summary, values, frozen)
    _update(Entity, [one for pk in keeping for one in entities[pk]], [*MATCH_COLUMNS, "support"])
    _update(Summary, rows, [*SCORES.columns, "scored", "scored_in_id"])


def store_candidates(run: Run, document: Document, selection: "method.Selection") -> None:
    """Call it inside the job's transaction."""
    changes = []
    for position, scored in enumerate(selection.candidates):
        summary = candidate_record(scored, run.configuration["generator"][-255:], position)
        summary = replace(summary, text=storable(summary.text))
        changes.append((Stored(document.pk, run.pk), summary))
    SummaryStore(run.study, run_id=lambda _: run.pk).store(changes)


def select_among_imported(run: Run, document: Document) -> None:
    """Stores copies of them as the run's candidates. Call it inside the job's transaction."""
    imported = stored_summaries(imported_candidates(document.summaries.filter(scored=True)))
    copies = as_candidates([stored.summary for stored in imported])
    changes = [(Stored(document.pk, run.pk), copy) for copy in copies]
    SummaryStore(run.study, run_id=lambda _: run.pk).store(changes)


def record_provenance(
    run: Run,
    device: str | None,
    revisions: Mapping[str, str | None],
    versions: Mapping[str, str],
    replies: Sequence[Reply] = (),
    precisions: Mapping[str, str] | None = None,
) -> None:
    """Adds to lists, since a run's workers may differ. Call it inside the job's transaction."""
    stored = Run.objects.filter(pk=run.pk)
    known = stored.values_list("provenance", flat=True).get()
    provenance: dict[str, Any] = {
        "devices": _with(known.get("devices", []), device),
        "revisions": _each_with(known.get("revisions", {}), revisions),
        "versions": _each_with(known.get("versions", {}), versions),
    }
    if used := _each_with(known.get("precisions", {}), precisions or {}):
        provenance["precisions"] = used
    served = {
        "served_as": {reply.model for reply in replies if reply.model},
        "refused_fields": {name for reply in replies for name in reply.refused_fields},
    }
    for key, found in served.items():
        if names := sorted(found.union(known.get(key, ()))):
            provenance[key] = names
    if provenance != known:
        stored.update(provenance=provenance)


def _each_with(lists: dict[str, list[str]], new: Mapping[str, str | None]) -> dict[str, list[str]]:
    return lists | {name: _with(lists.get(name, []), value) for name, value in new.items()}


def _with(values: list[str], value: str | None) -> list[str]:
    return values if value is None or value in values else [*values, value]


def _match_again(entities: list[Entity], scored: ScoredSummary, frozen: bool) -> dict[str, Any]:
    """Changes the entities, unsaved, and gives the scores that follow from their matches."""
    found = {matched.entity: matched for matched in scored.entities}
    # Then some of its matches came in a file, and stay.
    unknown = {"rules_version": None} if frozen and any(entity.match for entity in entities) else {}
    for entity in entities:
        if new := found.get(entity.as_value()):
            _take_measures(entity, {"support": new.support}, frozen)
            if not (frozen and entity.match):
                vars(entity).update(zip(MATCH_COLUMNS, match_values(new.match), strict=True))
    matches = [MatchKind(entity.match) for entity in entities]
    return {"nehr": nehr(matches), "nehr_exact": nehr(matches, variations=False), **unknown}


def _take_measures(row: Entity | Summary, measures: Mapping[str, Any], frozen: bool) -> None:
    """Only those that were measured: a run without entailment erases none."""
    for name, value in measures.items():
        if value is not None and not (frozen and getattr(row, name) is not None):
            setattr(row, name, value)


def _update(model: type[Entity] | type[Summary], rows: list[Any], fields: list[str]) -> None:
    sql.update_each(model, {row.pk: {name: getattr(row, name) for name in fields} for row in rows})


def _replace_entities(summary: Summary, entities: list[Entity], scored: ScoredSummary) -> None:
    found = with_scores(SummaryRecord(summary.text), scored).entities
    rows = [Entity(**entity_values(summary.pk, summary.text, entity)) for entity in found]
    if scored.support is None:  # The summary keeps its earlier support, and so do these spans.
        earlier = {(entity.start, entity.end): entity.support for entity in entities}
        for row in rows:
            row.support = earlier.get((row.start, row.end))
    Entity.objects.filter(summary=summary, added=False).delete()
    Entity.objects.bulk_create(rows)
