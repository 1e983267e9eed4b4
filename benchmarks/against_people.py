"""NEHR, from the tagger on, against people's labels in XEnt and FaithBench."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.detectors import FAITHBENCH, NEHR, Detector, read_score
from annotation.agreement.pooling import BinaryRule, Severity
from annotation.formats.reading.reader import read_records
from annotation.records.types import MarkRecord, SummaryRecord
from benchmarks.tables import print_table
from benchmarks.xent import (
    ALL,
    PARTS,
    WITHOUT_LATE_RULES,
    Article,
    Outcome,
    document_numbers,
    is_in,
    judge,
    print_detection,
    read_xent,
    with_interval,
    without_late_rules,
)
from pipeline import NehrError, score
from pipeline.entities import MatchedEntity, MatchKind
from pipeline.nehr import ScoredSummary
from pipeline.presets import get_preset


@dataclass(frozen=True, slots=True)
class Sample:
    source: str
    summary: SummaryRecord
    scored: ScoredSummary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--xent", type=Path, metavar="FILE", help="XEnt as JSON Lines")
    parser.add_argument("--faithbench", type=Path, metavar="FOLDER", help="its batch_*.json")
    parser.add_argument("--ner", default=get_preset().ner, metavar="MODEL", help="the tagger")
    options = parser.parse_args()
    if not (options.xent or options.faithbench):
        parser.error("give --xent, --faithbench or both")
    print(f"Tagger: {options.ner}. Intervals: 95%, 1,000 draws of sources, seed 0.\n")
    if options.xent:
        print_xent(read_xent(options.xent), options.ner)
    if options.faithbench:
        samples = read_faithbench(options.faithbench, options.ner)
        print_detectors(samples)
        print_unwanted_spans(samples)


def print_xent(articles: Sequence[Article], ner: str) -> None:
    tagged = [(a, score(a.source, a.summary, ner=ner).entities) for a in articles]
    earlier = [
        (article, [replace(each, match=without_late_rules(each.match)) for each in ours])
        for article, ours in tagged
    ]
    print_detection(
        {
            "whole names": [o for pair in tagged for o in by_whole_names(*pair)],
            f"whole names, {WITHOUT_LATE_RULES}": [
                o for pair in earlier for o in by_whole_names(*pair)
            ],
            "XEnt's words": [o for pair in tagged for o in by_labelled_words(*pair)],
        }
    )
    found = [
        (article.source, bool(overlapping(ours, entity.start, entity.end)), is_outside)
        for article, ours in tagged
        for entity, is_outside in article.entities
    ]
    unlabelled = [
        (article.source, not labels_over(article, each))
        for article, ours in tagged
        for each in ours
        if any_alarm([each])
    ]
    print_shares(
        {
            "Labelled entities that the tagger finds": [(s, hit) for s, hit, _ in found],
            "Outside ones that it finds": [(s, hit) for s, hit, outside in found if outside],
            "Alarms on words with no label, left out above": unlabelled,
        }
    )


def by_whole_names(article: Article, ours: Sequence[MatchedEntity]) -> Iterator[Outcome]:
    """A tagged entity is outside the source if any labelled word of it is.

    A labelled entity that the tagger misses counts too, with no alarm.
    """
    for each in ours:
        if labels := labels_over(article, each):
            yield Outcome(article.source, any_alarm([each]), any(labels))
    for entity, is_outside in article.entities:
        if not overlapping(ours, entity.start, entity.end):
            yield Outcome(article.source, False, is_outside)


def by_labelled_words(article: Article, ours: Sequence[MatchedEntity]) -> Iterator[Outcome]:
    """XEnt labels a name word by word, so an invented first name costs a false alarm here."""
    for entity, is_outside in article.entities:
        flagged = any_alarm(overlapping(ours, entity.start, entity.end))
        yield Outcome(article.source, flagged, is_outside)


def labels_over(article: Article, tagged: MatchedEntity) -> list[bool]:
    return [outside for e, outside in article.entities if overlapping([tagged], e.start, e.end)]


def read_faithbench(folder: Path, ner: str) -> list[Sample]:
    batches = sorted(folder.glob("batch_*.json"))
    if not batches:
        raise NehrError(f"{folder} holds no batch_*.json.")
    return [
        Sample(source, record.summary, score(source, record.summary.text, ner=ner))
        for batch in batches
        for record in read_records(batch)
        if record.summary and (source := record.document.source)
    ]


def print_detectors(samples: Sequence[Sample]) -> None:
    rule = BinaryRule()
    rows = []
    for detector in (NEHR, *FAITHBENCH):
        outcomes = [
            Outcome(sample.source, detector.vote(value), is_hallucinated(sample, rule))
            for sample in samples
            if (value := detector_score(detector, sample)) is not None
        ]
        if outcomes:
            found = judge(outcomes, ALL)
            figures = map(with_interval, (found.balanced_accuracy, found.precision, found.recall))
            rows.append([detector.name, found.f1.n, *figures])
    print(rule.statement, end="\n\n")
    header = ["Detector", "Summaries", "Balanced accuracy", "Precision", "Recall"]
    print_table(header, rows)


def print_unwanted_spans(samples: Sequence[Sample]) -> None:
    spans = [
        (sample.source, overlapping(sample.scored.entities, *span))
        for sample in samples
        for span in {
            mark.span
            for mark in sample.summary.marks
            if mark.span and Severity.UNWANTED in severities(mark)
        }
    ]
    print_shares(
        {
            "Unwanted spans that hold no entity": [(s, not held) for s, held in spans],
            "Unwanted spans whose entities all match": [
                (s, bool(held) and not any_alarm(held)) for s, held in spans
            ],
            "Unwanted spans with an alarm": [(s, any_alarm(held)) for s, held in spans],
        },
        parts=[ALL],  # All of FaithBench's sources shaped the rules.
    )


def print_shares(shares: dict[str, list[tuple[str, bool]]], parts: Sequence[str] = PARTS) -> None:
    rows = []
    for name, cases in shares.items():
        for part in parts:
            kept = [(source, value) for source, value in cases if is_in(part, source)]
            documents = document_numbers([source for source, _ in kept])
            share = Bootstrap().mean(documents, [value for _, value in kept], "No cases.")
            rows.append([name, part, len(kept), with_interval(share)])
    print_table(["Share", "Sources", "Of", "Value"], rows)


def detector_score(detector: Detector, sample: Sample) -> float | None:
    if detector is NEHR:
        return sample.scored.nehr or 0.0
    return read_score(sample.summary.metadata.get(detector.name))


def is_hallucinated(sample: Sample, rule: BinaryRule) -> bool:
    labels = [severity for mark in sample.summary.marks for severity in severities(mark)]
    return bool(rule.hallucinated({"everyone": labels}))


def severities(mark: MarkRecord) -> list[Severity]:
    return [Severity(label.partition(".")[0].lower()) for label in mark.labels]


def overlapping(entities: Iterable[MatchedEntity], start: int, end: int) -> list[MatchedEntity]:
    return [each for each in entities if each.entity.start < end and start < each.entity.end]


def any_alarm(entities: Iterable[MatchedEntity]) -> bool:
    return any(each.match.kind is MatchKind.NONE for each in entities)


if __name__ == "__main__":
    try:
        main()
    except NehrError as error:
        sys.exit(str(error))
