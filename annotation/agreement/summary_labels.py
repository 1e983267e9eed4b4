"""Findings on whole summaries: their pooled labels, agreement on those, and the detectors."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.classification import Classification, classify
from annotation.agreement.detectors import Detector
from annotation.agreement.estimates import Estimate, summary_percentage
from annotation.agreement.judged import JudgedItem
from annotation.agreement.pooling import (
    UNRESOLVED,
    Basis,
    BinaryRule,
    Pooling,
    Reviews,
    Severity,
    can_pool,
    pool,
    readers_of,
    reviews_of,
    worst,
)
from annotation.agreement.raters import MISSING, Agreement, Ratings, agreement
from annotation.agreement.scoring import ScoringCounts, count_scoring
from annotation.agreement.spans import SpanOverlap, span_overlaps

_Decided = Sequence[tuple[JudgedItem, bool]]


@dataclass(frozen=True, slots=True)
class DetectorResult:
    detector: Detector
    result: Classification


@dataclass(frozen=True, slots=True)
class SummaryFindings:
    basis: Basis
    n: int
    readers_assumed: int
    """Summaries whose file doesn't say who read them."""
    pooled: dict[Pooling, dict[str, int]]
    hallucinated: Estimate
    hallucinated_by_system: dict[str, Estimate]
    undecided: int
    """Summaries on which the binary rule finds no majority."""
    detectors: tuple[DetectorResult, ...]
    label_agreement: Agreement
    binary_agreement: Agreement
    spans: tuple[SpanOverlap, ...]
    low_nehr_picks: int
    """Summaries behind these figures that a selector chose for their low NEHR."""
    scoring: ScoringCounts


def summary_findings(
    items: Sequence[JudgedItem],
    detectors: Sequence[Detector],
    rule: BinaryRule,
    bootstrap: Bootstrap,
) -> tuple[SummaryFindings, ...]:
    """One for each basis that the study has. An item counts once, however many systems made it."""
    groups = ((basis, [item for item in items if readers_of(item, basis)]) for basis in Basis)
    return tuple(
        _findings(basis, group, detectors, rule, bootstrap) for basis, group in groups if group
    )


def _findings(
    basis: Basis,
    items: Sequence[JudgedItem],
    detectors: Sequence[Detector],
    rule: BinaryRule,
    bootstrap: Bootstrap,
) -> SummaryFindings:
    finished = [(item, reviews_of(item, basis)) for item in items if can_pool(item, basis)]
    sides = ((item, rule.hallucinated(reviews)) for item, reviews in finished)
    decided = [(item, side) for item, side in sides if side is not None]
    systems = sorted({system for item, _ in decided for system in item.systems})
    own = [(item.document, reviews_of(item, basis, independent=True)) for item in items]
    return SummaryFindings(
        basis=basis,
        n=len(finished),
        readers_assumed=sum(item.readers_assumed for item in items if basis is Basis.TEXT),
        pooled={pooling: _pooled([r for _, r in finished], pooling) for pooling in Pooling},
        hallucinated=_hallucinated(decided),
        hallucinated_by_system={
            system: _hallucinated([pair for pair in decided if system in pair[0].systems])
            for system in systems
        },
        undecided=len(finished) - len(decided),
        detectors=_detector_results(detectors, decided, bootstrap),
        label_agreement=_agreement(own, tuple(Severity), tuple(Severity).index, bootstrap),
        binary_agreement=_agreement(
            own, ("consistent", "hallucinated"), rule.reached_by, bootstrap
        ),
        spans=span_overlaps(items, bootstrap) if basis is Basis.TEXT else (),
        low_nehr_picks=sum(item.picked_for_low_nehr for item, _ in decided),
        scoring=count_scoring(item.scoring for item, _ in decided),
    )


def _pooled(reviews: Sequence[Reviews], pooling: Pooling) -> dict[str, int]:
    counts = Counter(pool(given, pooling) or UNRESOLVED for given in reviews)
    return {label: counts[label] for label in (*reversed(Severity), UNRESOLVED)}


def _hallucinated(decided: _Decided) -> Estimate:
    sides = [(item.document, side) for item, side in decided]
    return summary_percentage(sides, "No summary has a pooled label.")


def _detector_results(
    detectors: Sequence[Detector], decided: _Decided, bootstrap: Bootstrap
) -> tuple[DetectorResult, ...]:
    results = []
    for detector in detectors:
        rows = [
            (item.document, detector.vote(item.scores[detector.name]), side)
            for item, side in decided
            if detector.name in item.scores
        ]
        if rows:
            documents, flagged, actual = zip(*rows, strict=True)
            result = classify(documents, flagged, actual, bootstrap)
            results.append(DetectorResult(detector, result))
    return tuple(results)


def _agreement(
    summaries: Sequence[tuple[int, Reviews]],
    classes: tuple[str, ...],
    code: Callable[[Severity], int],
    bootstrap: Bootstrap,
) -> Agreement:
    """A reader's label for a summary is the worst that they gave to any part of it."""
    annotators = tuple(sorted({name for _, reviews in summaries for name in reviews}))
    column = {name: index for index, name in enumerate(annotators)}
    codes = np.full((len(summaries), len(annotators)), MISSING, dtype=np.int8)
    for row, (_, reviews) in enumerate(summaries):
        for name, labels in reviews.items():
            codes[row, column[name]] = code(worst(labels))
    documents = np.array([document for document, _ in summaries], dtype=np.int64)
    ratings = Ratings("summary", classes, annotators, codes, documents)
    return agreement(ratings, bootstrap, ratings.overlapping_pairs())
