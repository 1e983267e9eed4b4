"""What `score` and `summarize` share: a file in, native lines out, and no database."""

from collections.abc import Callable, Iterable
from pathlib import Path

from django.core.management.base import CommandParser

from annotation.formats.reading.columns import parse_overrides
from annotation.formats.reading.reader import read_records
from annotation.formats.records import Record, Scores, SummaryRecord
from pipeline.nehr import ScoredSummary


def add_input(parser: CommandParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="in any format that imports")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        dest="mapping",
        metavar="FIELD=COLUMN",
        help="take a field from this column",
    )


def input_records(
    path: Path, mapping: list[str], *, keep_empty: bool = False
) -> Callable[[], Iterable[Record]]:
    """Gives the rows as often as it is called, so that a first pass can find any fault in them
    before a model is loaded or a line is written.
    """
    overrides = parse_overrides(mapping)
    if path.is_fifo():
        records = list(read_records(path, overrides, keep_empty=keep_empty))
        return lambda: records
    return lambda: read_records(path, overrides, keep_empty=keep_empty)


def with_scores(summary: SummaryRecord, scored: ScoredSummary) -> SummaryRecord:
    rouge = scored.rouge
    scores = Scores(
        nehr=scored.nehr,
        nehr_exact=scored.nehr_exact,
        rouge1=rouge.rouge_1 if rouge else None,
        rouge2=rouge.rouge_2 if rouge else None,
        rouge_l=rouge.rouge_l if rouge else None,
        entailment=scored.entailment,
    )
    return summary.scored(scored.entities, scores)
