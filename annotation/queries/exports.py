"""A study's data as a file."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotation.formats.writing.options import ExportOptions, Labels, Scope
from annotation.models import Item, Study, Summary, TextReview, User
from annotation.queries.consistency import consistent_read
from annotation.queries.panel import IN_FIGURES, answered
from annotation.records.panel import is_settled
from annotation.records.types import FAITHBENCH, Record
from annotation.storage.loading import Rename, records_of, study_records

_CHUNK = 1 << 16


@dataclass(slots=True)
class Coverage:
    """How many of a study's summaries a FaithBench export holds."""

    summaries: int = 0
    exported: int = 0

    @property
    def left_out(self) -> int:
        return self.summaries - self.exported

    def describe(self, labels: Labels) -> str:
        text = f"Summaries exported: {self.exported:,}; left out: {self.left_out:,}"
        unresolved = " any with an unresolved entity," if labels is Labels.FINAL else ""
        why = (
            " (any that were never put up for annotation, any that nobody finished,"
            f"{unresolved} and any practice or check items)"
        )
        return f"{text}{why if self.left_out else ''}."


def pseudonym(study: Study, username: str) -> str:
    """The same in every export of this study. Without the study's key it tells nothing."""
    key = str(study.pseudonym_key)
    digest = salted_hmac("nehr.pseudonym", username, secret=key, algorithm="sha256")
    return f"annotator-{digest.hexdigest()[:10]}"


def export_text(
    study: Study, options: ExportOptions, coverage: Coverage | None = None
) -> Generator[str]:
    """The file in chunks, as of one moment. FaithBench fills in `coverage` as it goes."""
    with consistent_read():
        records = _in_scope(study, options, coverage or Coverage())
        yield from _in_large_chunks(options.format.writer.write(records, options.final_only))


def faithbench_coverage(study: Study, labels: Labels) -> Coverage:
    with consistent_read():
        if labels is Labels.ALL:
            return Coverage(study.summaries.count(), _finished(study, labels).count())
        return Coverage(study.summaries.count(), sum(1 for _ in _samples(study, labels)))


def has_simulated_work(study: Study) -> bool:
    people = User.objects.filter(is_simulated=True)
    worked = (
        people.filter(assignments__item__study=study),
        people.filter(marks__summary__study=study),
    )
    return any(found.exists() for found in worked)


def _finished(study: Study, labels: Labels) -> QuerySet[Summary]:
    """The summaries that someone has been through, apart from practice and check items."""
    if labels is Labels.FINAL:
        others = Q(item__finished=True)  # Imported with verdicts alone.
    else:
        read = TextReview.objects.filter(summary=OuterRef("pk"))
        others = Q(Exists(read)) | Q(**{f"metadata__{FAITHBENCH}__has_key": "sample_id"})
    return study.summaries.filter(IN_FIGURES, Q(answered("item")) | others)


def _samples(study: Study, labels: Labels, rename: Rename | None = None) -> Iterator[Record]:
    for record in records_of(_finished(study, labels), rename):
        if labels is Labels.ALL or (record.summary and is_settled(record.summary)):
            yield record


def _in_scope(study: Study, options: ExportOptions, coverage: Coverage) -> Iterator[Record]:
    rename = partial(pseudonym, study) if options.pseudonyms else None
    match options.format.writer.scope:
        case Scope.ALL:
            yield from study_records(study, rename)
        case Scope.ITEMS:
            yield from records_of(study.summaries.filter(item__kind=Item.Kind.STUDY), rename)
        case Scope.FINISHED:
            coverage.summaries = study.summaries.count()
            for record in _samples(study, options.labels, rename):
                coverage.exported += 1
                yield record


def _in_large_chunks(texts: Iterable[str]) -> Iterator[str]:
    chunks, length = [], 0
    for text in texts:
        chunks.append(text)
        length += len(text)
        if length >= _CHUNK:
            yield "".join(chunks)
            chunks, length = [], 0
    if chunks:
        yield "".join(chunks)
