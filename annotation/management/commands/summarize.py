import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.management.base import CommandParser

from annotation.formats.writing.native import json_line, native_row, summary_keys
from annotation.management.base import NehrCommand
from annotation.management.options import add_device, add_generating, add_scoring
from annotation.management.progress import progress_bar
from annotation.management.standalone import Rows, add_input, method_of
from annotation.records.scored import candidate_record
from annotation.records.types import DocumentRecord, Record
from annotation.wording import listed, on_summaries
from pipeline.errors import NehrError
from pipeline.method import Selection
from pipeline.presets import get_preset


class Command(NehrCommand):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_input(parser)
        add_generating(parser)
        add_scoring(parser)
        add_device(parser)
        parser.add_argument("--candidates", action="store_true", help="write every candidate too")

    def handle(self, **options: Any) -> None:
        preset = get_preset(options["preset"])
        preset = preset.with_models(generator=options["generator"], ner=options["ner"])
        records = Rows(options)
        languages = [records.language_of(r.document) for r in _one_for_each_document(records)]
        for warning in records.warnings():
            self.tell(warning)
        method = method_of(preset, options)
        taggers = sorted({preset.tagger(code) for code in languages})
        self.tell(f"Loading {listed([preset.generator, *taggers])}.")
        method.load(tagger=True, generator=True, languages=sorted(set(languages)))
        total, failed = len(languages), 0
        notices: Counter[str] = Counter()
        with progress_bar("Summarising", "document", total) as bar:
            for record, language in zip(_one_for_each_document(records), languages, strict=True):
                document = record.document
                try:
                    selection = method.summarize(
                        document.source, options["seed"], document.reference, language
                    )
                except NehrError as error:
                    failed += 1
                    bar.write(f"{record.location}: {error}", file=sys.stderr)
                else:
                    if selection.notice:
                        bar.write(f"{record.location}: {selection.notice}", file=sys.stderr)
                    notices.update(selection.chosen.summary.notices)
                    row = _row(document, selection, preset.generator, options["candidates"])
                    self.stdout.write(json_line(row))
                    self.stdout.flush()
                bar.update()
        for notice, count in notices.most_common():
            self.tell(on_summaries(notice, count))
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
    chosen = candidate_record(selection.chosen, system)
    row = native_row(Record(document, chosen), judgements=False)
    if notice := " ".join([selection.notice, *selection.chosen.summary.notices]).strip():
        row["notice"] = notice
    if with_candidates:
        row["candidates"] = [
            summary_keys(candidate_record(candidate, system), judgements=False)
            for candidate in selection.candidates
        ]
    return row
