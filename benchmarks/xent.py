"""XEnt (Cao, Dong and Cheung 2022), and what the accuracy benchmarks share."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.classification import Classification, classify
from annotation.agreement.estimates import Estimate
from annotation.formats.reading.reader import read_records
from benchmarks.tables import print_table
from pipeline.entities import Entity, Match, MatchKind
from pipeline.errors import NehrError

# The fourth label, Intrinsic Hallucination, is about usage, and is left out.
_IS_OUTSIDE = {
    "Non-hallucinated": False,
    "Factual Hallucination": True,
    "Non-factual Hallucination": True,
}
ALL = "all"
PARTS = ("held out", "in-sample", ALL)
LATE_RULES = ("family", "name_particle", "landform")
"""They were designed on errors in the held-out half, which is held out only without them."""
WITHOUT_LATE_RULES = "without the rules designed on the held-out half"


@dataclass(frozen=True, slots=True)
class Article:
    source: str
    summary: str
    entities: tuple[tuple[Entity, bool], ...]
    """Each with whether people found it to be outside the source."""


@dataclass(frozen=True, slots=True)
class Outcome:
    source: str
    flagged: bool
    actual: bool


def read_xent(path: Path) -> list[Article]:
    articles = []
    for record in read_records(path):
        summary = record.summary
        if summary is None or any("xent_label" not in e.metadata for e in summary.entities):
            raise NehrError(
                f"{record.location}: expected a summary whose entities have xent_label."
            )
        labels = [entity.metadata["xent_label"] for entity in summary.entities]
        entities = tuple(
            (entity, _IS_OUTSIDE[label])
            for entity, label in zip(summary.given_entities or (), labels, strict=True)
            if label in _IS_OUTSIDE
        )
        articles.append(Article(record.document.source, summary.text, entities))
    return articles


def without_late_rules(match: Match) -> Match:
    """They are tried last, so what one of them matches, no other rule does."""
    return Match(MatchKind.NONE) if match.rule in LATE_RULES else match


def is_in(part: str, source: str) -> bool:
    """In-sample are the sources whose SHA-256 starts with an even byte."""
    shaped_rules = hashlib.sha256(source.encode()).digest()[0] % 2 == 0
    return part == ALL or shaped_rules == (part == PARTS[1])


def document_numbers(sources: Sequence[str]) -> list[int]:
    numbers = {source: number for number, source in enumerate(dict.fromkeys(sources))}
    return [numbers[source] for source in sources]


def judge(outcomes: Sequence[Outcome], part: str) -> Classification:
    kept = [outcome for outcome in outcomes if is_in(part, outcome.source)]
    documents = document_numbers([outcome.source for outcome in kept])
    return classify(documents, [o.flagged for o in kept], [o.actual for o in kept], Bootstrap())


def with_interval(estimate: Estimate) -> str:
    if estimate.value is None or estimate.interval is None:
        return estimate.undefined or estimate.warning or ""
    return "{:.3f} ({:.3f} to {:.3f})".format(estimate.value, *estimate.interval)


def print_detection(methods: dict[str, list[Outcome]]) -> None:
    rows = []
    for name, outcomes in methods.items():
        for part in PARTS:
            found = judge(outcomes, part)
            figures = map(with_interval, (found.f1, found.precision, found.recall))
            rows.append(
                [name, part, found.f1.n, *figures, found.false_positives, found.false_negatives]
            )
    print_table(
        ["Method", "Articles", "Entities", "F1", "Precision", "Recall", "False alarms", "Misses"],
        rows,
    )
