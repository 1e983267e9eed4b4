"""Stores the documents of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotation.actions.importing.additions import Additions
from annotation.actions.importing.provenance import Provenance
from annotation.formats.errors import FileError
from annotation.models import Document, Job, Study
from annotation.models.sql import insert
from annotation.records.types import Record
from annotation.records.values import Metadata
from annotation.wording import quoted

_FILLED_IN = ("reference", "language", "metadata")


@dataclass(frozen=True, slots=True)
class Documents:
    ids: dict[str, int]
    """By key."""
    known: list[int]
    """Those that were stored before this batch."""


def store_documents(study: Study, records: Sequence[Record], added: Additions) -> Documents:
    stored = study.documents.filter(key__in={record.document.key for record in records})
    rows: dict[str, Any] = {
        row["key"]: row for row in stored.values("id", "key", "source", *_FILLED_IN)
    }
    known, changed = [row["id"] for row in rows.values()], set()
    for record in records:
        document, key = record.document, record.document.key
        if key not in rows:
            fields = {name: getattr(document, name) for name in ("source", *_FILLED_IN)}
            rows[key] = {"study_id": study.pk, "key": key, **fields}
        elif _fill_in(rows[key], record, added) and "id" in rows[key]:
            changed.add(key)
    for row in map(rows.__getitem__, changed):
        stored.filter(pk=row["id"]).update(**{name: row[name] for name in _FILLED_IN})
    new = [row for row in rows.values() if "id" not in row]
    for row, pk in zip(new, insert(Document, new), strict=True):
        row["id"] = pk
    added.documents += len(new)
    added.updated += len(changed)
    return Documents({key: row["id"] for key, row in rows.items()}, known)


def store_jobs(records: Sequence[Record], documents: Documents, provenance: Provenance) -> None:
    """So that an imported run still says which documents it finished, cut or failed on."""
    jobs = {}
    for record in records:
        for job in record.document.jobs:
            run, document = provenance.run(job.run), documents.ids[record.document.key]
            if run and not run.started_here and (run.pk, document) not in jobs:
                state = Job.State.FAILED if job.failed else Job.State.DONE
                jobs[run.pk, document] = Job(
                    run=run, document_id=document, state=state, error=job.error, notice=job.notice
                )
    Job.objects.bulk_create(jobs.values(), ignore_conflicts=True)


def disagree(stored: Metadata, new: Metadata) -> bool:
    return any(key in stored and stored[key] != value for key, value in new.items())


def _fill_in(row: dict[str, Any], record: Record, added: Additions) -> bool:
    """Gives a document what it lacks, and says whether it lacked anything."""
    document = record.document
    if document.source != row["source"]:
        raise FileError(
            record.location,
            f"the id {quoted(document.key)} belongs to a document with a different source, in the "
            "study or in an earlier row. Give this one another id",
        )
    if row["reference"] and document.reference not in (None, row["reference"]):
        which = f"the id {quoted(document.id)}" if document.id else "this source"
        raise FileError(
            record.location,
            f"{which} has a different reference in the study or in an earlier row, and a document "
            "has one. Give this row an id of its own",
        )
    added.differing += disagree(row["metadata"], document.metadata)
    before = [row[name] for name in _FILLED_IN]
    row["language"] = row["language"] or document.language
    added.other_language += document.language not in ("", row["language"])
    row["reference"] = row["reference"] or document.reference
    row["metadata"] = {**document.metadata, **row["metadata"]}
    return before != [row[name] for name in _FILLED_IN]
