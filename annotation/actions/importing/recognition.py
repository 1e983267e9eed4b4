"""Tells which rows of a batch are summaries that the study has, and merges those."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from annotation.actions.importing.additions import Additions
from annotation.actions.importing.documents import Documents, disagree
from annotation.actions.importing.provenance import Provenance
from annotation.actions.importing.weights import require_known_weights
from annotation.formats.errors import located
from annotation.models import Item, Summary
from annotation.records.codec import in_key_order
from annotation.records.merging import merge
from annotation.records.types import FAITHBENCH, Record, SummaryRecord
from annotation.storage.loading import Stored, stored_summaries
from pipeline.errors import NehrError


@dataclass(slots=True)
class Incoming:
    """One summary: as it is stored, if it is, and as it is to be."""

    stored: Stored
    summary: SummaryRecord
    seen: bool = True
    """An earlier row of this import was this summary."""


def recognise(
    records: Sequence[Record],
    documents: Documents,
    provenance: Provenance,
    seen: set[int],
    added: Additions,
) -> list[Incoming]:
    """The batch's summaries, each once. `seen` has the ids of those of earlier batches."""
    alike = _stored_alike(records, documents, seen)
    found: dict[int, Incoming] = {}
    for record in records:
        if (summary := record.summary) is None:
            continue
        document_id = documents.ids[record.document.key]
        run = provenance.run_of(summary)
        rivals = alike[_identity(document_id, summary, run.number if run else None)]
        with located(record.location):
            if same := _same(rivals, summary, added):
                _merge_into(same, summary)
            elif run and run.started_here:
                raise NehrError(
                    f"this study's own run {run.number} did not generate this summary. Remove "
                    '"run" from the row, or import the whole export, which describes its runs'
                )
            else:
                same = Incoming(Stored(document_id, run.pk if run else None), summary)
                rivals.append(same)
            require_known_weights(same.summary)
        found[id(same)] = same
    return list(found.values())


def _identity(document_id: int, summary: SummaryRecord, run: int | None) -> Hashable:
    made = summary.generation
    if made and run is not None and made.position is not None:
        return document_id, run, made.position
    decoding = made and made.strategy and (made.strategy, repr(in_key_order(made.parameters)))
    sample = repr(in_key_order(summary.metadata.get(FAITHBENCH)))
    return document_id, summary.system, summary.text, run, decoding or None, sample


def _stored_alike(
    records: Sequence[Record], documents: Documents, seen: set[int]
) -> defaultdict[Hashable, list[Incoming]]:
    alike: defaultdict[Hashable, list[Incoming]] = defaultdict(list)
    summaries = [record.summary for record in records if record.summary]
    if not (summaries and documents.known):
        return alike
    stored = Summary.objects.filter(document__in=documents.known)
    if not any(summary.generation for summary in summaries):
        stored = stored.filter(run=None, system__in={summary.system for summary in summaries})
    # Annotators lock an item to take or finish it, and must not do so while it is being merged.
    list(Item.objects.filter(summary__in=stored).order_by("pk").select_for_update().values("pk"))
    for one in stored_summaries(stored):
        identity = _identity(one.document_id, one.summary, one.summary.run)
        alike[identity].append(Incoming(one, one.summary, one.pk in seen))
    return alike


def _same(rivals: list[Incoming], summary: SummaryRecord, added: Additions) -> Incoming | None:
    """Rows of one import that differ in another column, such as a seed, are different summaries."""
    for rival in rivals:
        if not disagree(rival.summary.metadata, summary.metadata):
            return rival
    positioned = summary.generation is not None and summary.generation.position is not None
    earlier = next((rival for rival in rivals if positioned or not rival.seen), None)
    added.differing += earlier is not None
    return earlier


def _merge_into(same: Incoming, summary: SummaryRecord) -> None:
    if same.summary.text != summary.text:
        raise NehrError("the study has another text for this candidate of this run")
    same.summary, same.seen = merge(same.summary, summary), True
