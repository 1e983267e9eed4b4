"""Table 3's rows for `entailment` and `support`, among the candidates that a study exported.

The models' answers are kept in a file, so the same command resumes where it was stopped.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.judged import System
from annotation.agreement.systems import system_scores
from annotation.formats.reading.reader import read_records
from annotation.management.standalone import given_summary
from annotation.records.types import SummaryRecord
from benchmarks.paper_tables import print_table
from benchmarks.support.cache import CachedModels
from pipeline.method import Method
from pipeline.precision import Precision
from pipeline.presets import get_preset
from pipeline.selection import PAPER_BEAMS, Selector, Standing, select

_SHOWN = (Selector.BEAM, Selector.MIN_NEHR, Selector.ENTAILMENT, Selector.SUPPORT)
_ALWAYS = 2  # A preset's first two decodings: beam and greedy.


def read_candidates(export: Path) -> list[tuple[str, list[SummaryRecord]]]:
    """Each source with the candidates of one run, in their order."""
    found: dict[tuple[str, object], dict[int, SummaryRecord]] = defaultdict(dict)
    for record in read_records(export):
        if record.summary and (made := record.summary.generation):
            its = found[record.document.source, (record.document.id, made.run)]
            its[len(its) if made.position is None else made.position] = record.summary
    return [(source, [its[n] for n in sorted(its)]) for (source, _), its in found.items()]


def some_of(summaries: Sequence[SummaryRecord], count: int, seed: str) -> list[SummaryRecord]:
    """The beam, the greedy candidate and random samples. A larger count only adds to them."""
    samples = list(range(_ALWAYS, len(summaries)))
    random.Random(seed).shuffle(samples)
    return [summaries[position] for position in sorted([*range(_ALWAYS), *samples][:count])]


def picks_among(
    method: Method, source: str, summaries: Sequence[SummaryRecord]
) -> dict[str, SummaryRecord]:
    scored = method.score(source, [*map(given_summary, summaries)], language="en")
    standings = [
        Standing(
            made.log_probability,
            each.nehr,
            None,
            beams=PAPER_BEAMS if Selector.BEAM in made.selected_by else None,
            entailment=each.entailment,
            support=each.support,
        )
        for summary, each in zip(summaries, scored, strict=True)
        if (made := summary.generation)
    ]
    picks = select(standings)
    return {name: summaries[picks[name]] for name in _SHOWN if name in picks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="from `nehr export STUDY --format jsonl`")
    parser.add_argument("cache", type=Path, help="the file that keeps the models' answers")
    parser.add_argument("--articles", type=int, metavar="N", help="only the first N")
    parser.add_argument("--candidates", type=int, metavar="N", help="only N of each article's")
    parser.add_argument("--only", choices=["entailment", "support"])
    parser.add_argument("--precision", choices=list(Precision))
    options = parser.parse_args()
    method = Method(
        get_preset("paper").with_precision(options.precision),
        CachedModels(options.cache),
        with_entailment=options.only != "support",
        with_support=options.only != "entailment",
    )
    picked = defaultdict(list)
    documents = read_candidates(options.export)[: options.articles]
    for number, (source, summaries) in enumerate(tqdm(documents, unit="article")):
        among = some_of(summaries, options.candidates or len(summaries), seed=source)
        for name, summary in picks_among(method, source, among).items():
            picked[name].append((number, summary))
    systems = (System(name, False, its) for name, its in picked.items())
    print_table({each.name: asdict(system_scores(each, Bootstrap())) for each in systems})


if __name__ == "__main__":
    main()
