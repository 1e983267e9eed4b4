from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.formats.errors import FileError
from annotation.formats.records import Record, SummaryRecord
from annotation.formats.writing.native import json_line, native_row
from annotation.management.base import NehrCommand
from annotation.management.options import add_device, add_scoring
from annotation.management.progress import progress_bar
from annotation.management.standalone import add_input, input_records, with_scores
from pipeline.method import GivenSummary, Method
from pipeline.models import Models
from pipeline.presets import get_preset


class Command(NehrCommand):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_input(parser)
        add_scoring(parser)
        add_device(parser)

    def handle(self, *, file: Path, mapping: list[str], **options: Any) -> None:
        preset = get_preset().with_models(ner=options["ner"])
        records = input_records(file, mapping, keep_empty=True)
        rows = summaries = untagged = 0
        for record in records():
            rows += 1
            if record.summary:
                summaries += 1
                untagged += record.summary.entities_from is None
        if not summaries:
            cause = "no row has a summary to score. Name its column with --map summary=COLUMN"
            raise FileError(str(file), cause)
        method = Method(preset, Models(options["device"]), options["entailment"])
        method.load(tagger=bool(untagged))
        with progress_bar("Scoring", "row", rows) as bar:
            for record in _scored(method, records()):
                row = native_row(record, judgements=False)
                row["system"] = row["system"] or record.system or None
                self.stdout.write(json_line(row))
                bar.update()


def _scored(method: Method, records: Iterable[Record]) -> Iterator[Record]:
    """Neighbouring rows of one source are scored together, so that it is read once."""
    for texts, group in groupby(records, lambda r: (r.document.source, r.document.reference)):
        rows = list(group)
        given = [_given(row.summary) for row in rows if row.summary]
        scores = iter(method.score(texts[0], given, texts[1]))
        for row in rows:
            yield replace(row, summary=row.summary and with_scores(row.summary, next(scores)))


def _given(summary: SummaryRecord) -> GivenSummary:
    entities = summary.given_entities
    return GivenSummary(summary.text, None if entities is None else tuple(entities))
