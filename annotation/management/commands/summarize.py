import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.formats.records import DocumentRecord, GenerationRecord, Record, SummaryRecord
from annotation.formats.writing.native import json_line, native_row, summary_keys
from annotation.management.base import NehrCommand
from annotation.management.options import add_device, add_generating, add_scoring
from annotation.management.progress import progress_bar
from annotation.management.standalone import add_input, input_records, with_scores
from pipeline.errors import NehrError
from pipeline.method import Method, ScoredCandidate, Selection
from pipeline.models import Models
from pipeline.presets import get_preset, parameters


class Command(NehrCommand):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_input(parser)
        add_generating(parser)
        add_scoring(parser)
        add_device(parser)
        parser.add_argument("--candidates", action="store_true", help="write every candidate too")

    def handle(self, *, file: Path, mapping: list[str], **options: Any) -> None:
        preset = get_preset(options["preset"])
        preset = preset.with_models(generator=options["generator"], ner=options["ner"])
        records = input_records(file, mapping)
        total = sum(1 for _ in _one_for_each_document(records()))
        method = Method(preset, Models(options["device"]), options["entailment"])
        self.tell(f"Loading {preset.generator} and {preset.ner}.")
        method.load(tagger=True, generator=True)
        failed = 0
        with progress_bar("Summarising", "document", total) as bar:
            for record in _one_for_each_document(records()):
                document = record.document
                try:
                    selection = method.summarize(
                        document.source, options["seed"], document.reference
                    )
                except NehrError as error:
                    failed += 1
                    bar.write(f"{record.place}: {error}", file=sys.stderr)
                else:
                    if selection.notice:
                        bar.write(f"{record.place}: {selection.notice}", file=sys.stderr)
                    row = _row(document, selection, preset.generator, options["candidates"])
                    self.stdout.write(json_line(row))
                    self.stdout.flush()
                bar.update()
        if failed:
            raise NehrError(f"{failed:,} of {total:,} documents failed, and have no line.")


def _one_for_each_document(records: Iterable[Record]) -> Iterator[Record]:
    """Rows that differ only in a summary made elsewhere are one document."""
    seen = set()
    for record in records:
        if (identity := (record.document.key, hash(record.document.source))) not in seen:
            seen.add(identity)
            yield record


def _row(
    document: DocumentRecord, selection: Selection, system: str, with_candidates: bool
) -> dict[str, Any]:
    row = native_row(Record(document, _summary(selection.chosen, system)), judgements=False)
    if selection.notice:
        row["notice"] = selection.notice
    if with_candidates:
        row["candidates"] = [
            summary_keys(_summary(candidate, system), judgements=False)
            for candidate in selection.candidates
        ]
    return row


def _summary(scored: ScoredCandidate, system: str) -> SummaryRecord:
    candidate = scored.candidate
    generation = GenerationRecord(
        strategy=candidate.decoding.strategy,
        parameters=parameters(candidate.decoding),
        log_probability=candidate.log_probability,
        selected_by=scored.selected_by,
        token_count=candidate.token_count,
    )
    summary = with_scores(SummaryRecord(candidate.text, system), scored.summary)
    return replace(summary, generation=generation)
