"""A study's data as a file."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotation.formats.records import FAITHBENCH, Record
from annotation.formats.writing.faithbench import faithbench_text, is_exported
from annotation.formats.writing.native import native_lines
from annotation.formats.writing.options import ExportFormat, ExportOptions, Labels
from annotation.formats.writing.tidy import tidy_text
from annotation.models import Item, Reading, Study, Summary
from annotation.queries.consistency import consistent_read
from annotation.queries.records import stored_summaries, study_records

_PIECE = 1 << 16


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
        unresolved = ", those with an unresolved entity" if labels is Labels.FINAL else ""
        why = f" (those that nobody finished{unresolved}, and any practice or check items)"
        return f"{text}{why if self.left_out else ''}."


def pseudonym(study: Study, username: str) -> str:
    """The same in every export of this study. Without the site's secret key it tells nothing."""
    digest = salted_hmac("nehr.pseudonym", f"{study.slug}/{username}", algorithm="sha256")
    return f"annotator-{digest.hexdigest()[:10]}"


def export_text(
    study: Study, options: ExportOptions, coverage: Coverage | None = None
) -> Generator[str]:
    """The file in pieces, as of one moment. FaithBench fills in `coverage` as it goes."""
    rename = partial(pseudonym, study) if options.pseudonyms else None
    with consistent_read():
        if options.format is ExportFormat.JSONL:
            text = native_lines(study_records(study, rename))
        elif options.format is ExportFormat.CSV:
            items = stored_summaries(study.summaries.filter(item__kind=Item.Kind.STUDY), rename)
            text = tidy_text((stored.record for stored in items), options.labels)
        else:
            coverage = coverage or Coverage()
            coverage.summaries = study.summaries.count()
            records = (stored.record for stored in stored_summaries(_reviewable(study), rename))
            text = faithbench_text(_samples(records, options.labels, coverage), options.labels)
        yield from _in_large_pieces(text)


def faithbench_coverage(study: Study) -> dict[Labels, Coverage]:
    with consistent_read():
        summaries = study.summaries.count()
        coverages = {labels: Coverage(summaries) for labels in Labels}
        for stored in stored_summaries(_reviewable(study)):
            assert stored.record.summary is not None
            for labels, coverage in coverages.items():
                coverage.exported += is_exported(stored.record.summary, labels)
    return coverages


def _reviewable(study: Study) -> QuerySet[Summary]:
    """Spares reading the many candidates that nobody has seen."""
    return study.summaries.filter(
        Q(item__isnull=False)
        | Exists(Reading.objects.filter(summary=OuterRef("pk")))
        | Q(metadata__has_key=FAITHBENCH)
    )


def _samples(records: Iterable[Record], labels: Labels, coverage: Coverage) -> Iterator[Record]:
    for record in records:
        if record.summary and is_exported(record.summary, labels):
            coverage.exported += 1
            yield record


def _in_large_pieces(texts: Iterable[str]) -> Iterator[str]:
    pieces, length = [], 0
    for text in texts:
        pieces.append(text)
        length += len(text)
        if length >= _PIECE:
            yield "".join(pieces)
            pieces, length = [], 0
    if pieces:
        yield "".join(pieces)
