"""Flags on language models' summaries in RAGTruth, and the entities of lower-case text."""

import argparse
import random
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from annotation.agreement.bootstrap import Bootstrap
from benchmarks.against_people import any_alarm, overlapping
from benchmarks.support.cases import Case, by_source, read_ragtruth
from benchmarks.tables import print_table
from benchmarks.xent import document_numbers, with_interval
from pipeline import NehrError
from pipeline.method import GivenSummary, Method
from pipeline.models import Models
from pipeline.nehr import ScoredSummary
from pipeline.presets import get_preset

Scored = tuple[Case, ScoredSummary]
LOWER_CASE_SAMPLE = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ragtruth", type=Path, metavar="FILE", help="RAGTruth as JSON Lines")
    parser.add_argument("--ner", metavar="MODEL", help="the tagger")
    options = parser.parse_args()
    method = Method(get_preset().with_models(ner=options.ner), Models())
    print(f"Tagger: {method.preset.ner}. Intervals: 95%, 1,000 draws of sources, seed 0.\n")
    scored = score_all(method, read_ragtruth(options.ragtruth))
    print_flags(scored)
    print_systems(scored)
    print_lower_case(method, random.Random(0).sample(scored, min(LOWER_CASE_SAMPLE, len(scored))))


def score_all(
    method: Method,
    cases: Sequence[Case],
    summary_as: Callable[[str], str] = str,
    source_as: Callable[[str], str] = str,
) -> list[Scored]:
    scored: list[Scored] = []
    for group in by_source(cases):
        summaries = [GivenSummary(summary_as(case.summary.text)) for case in group]
        scored += zip(group, method.score(source_as(group[0].source), summaries), strict=True)
    return scored


def true_flags(case: Case, summary: ScoredSummary) -> int:
    """The flags that overlap a span which people marked."""
    marked = {each for span in case.spans for each in overlapping(summary.entities, *span)}
    return sum(any_alarm([each]) for each in marked)


def print_flags(scored: Sequence[Scored]) -> None:
    rows = []
    for name, is_marked in (("Clean", False), ("Marked by people", True)):
        kept = [(case, summary) for case, summary in scored if case.is_hallucinated == is_marked]
        flagged = [(case, any_alarm(summary.entities)) for case, summary in kept]
        flags = sum(any_alarm([each]) for _, summary in kept for each in summary.entities)
        true = sum(true_flags(*pair) for pair in kept)
        rows.append([name, len(kept), sum(v for _, v in flagged), share(flagged), flags, true])
    print_table(["Summaries", "n", "Flagged", "Share", "Flags", "True flags"], rows)


def print_systems(scored: Sequence[Scored]) -> None:
    rows = []
    for system in sorted({case.system for case, _ in scored}):
        kept = [(case, summary) for case, summary in scored if case.system == system]
        risks = [summary.nehr for _, summary in kept if summary.nehr is not None]
        marked = share((case, case.is_hallucinated) for case, _ in kept)
        flagged = share((case, any_alarm(summary.entities)) for case, summary in kept)
        rows.append([system, marked, flagged, f"{sum(risks) / len(risks):.1f}" if risks else ""])
    print_table(["System", "Marked by people", "Flagged", "NEHR"], rows)


def print_lower_case(method: Method, with_capitals: Sequence[Scored]) -> None:
    cases, rows = [case for case, _ in with_capitals], []
    for name, source_as in (("The summary", str), ("The summary and its source", str.lower)):
        lowered = {id(c): s.entities for c, s in score_all(method, cases, str.lower, source_as)}
        found = [
            (case, bool(overlapping(lowered[id(case)], each.entity.start, each.entity.end)))
            for case, summary in with_capitals
            for each in summary.entities
        ]
        before = sum(any_alarm([e]) for _, summary in with_capitals for e in summary.entities)
        after = sum(any_alarm([e]) for entities in lowered.values() for e in entities)
        rows.append([name, len(found), share(found), f"{after} ({before})"])
    print_table(["In lower case", "Entities", "Still found", "Flags (with capitals)"], rows)


def share(cases: Iterable[tuple[Case, bool]]) -> str:
    pairs = list(cases)
    documents = document_numbers([case.source for case, _ in pairs])
    return with_interval(Bootstrap().mean(documents, [value for _, value in pairs], "No cases."))


if __name__ == "__main__":
    try:
        main()
    except NehrError as error:
        sys.exit(str(error))
