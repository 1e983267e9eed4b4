"""Support's weights from people's marks, and scores by weights that never saw the source."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.support.cases import Checked
from benchmarks.xent import document_numbers
from pipeline.support import Signals, Weights

FOLDS = 5


def fit(summaries: Sequence[Checked], without: Sequence[str] = ()) -> Weights:
    """A sentence is unsupported if it overlaps a marked span. `without` names signals to leave out.

    The intercept is then moved, so that 0.5 errs as often on clean summaries as on marked ones.
    """
    rows, supported = [], []
    for summary in summaries:
        for (start, end), signals in summary.signals.items():
            rows.append(signals._replace(**dict.fromkeys(without, 0)))
            supported.append(not any(a < end and start < b for a, b in summary.case.spans))
    slopes = Signals(*LogisticRegression().fit(rows, supported).coef_[0].round(2).tolist())
    scores = np.array([support_of(summary, Weights(0, slopes)) for summary in summaries])
    marked = np.array([summary.case.is_hallucinated for summary in summaries])

    def imbalance(cut: float) -> float:
        return abs(np.mean(scores[~marked] < cut) - np.mean(scores[marked] >= cut))

    cut = min(sorted(scores[scores < 1]), key=imbalance)
    return Weights(round(math.log((1 - cut) / cut), 2), slopes)


def support_of(summary: Checked, weights: Weights) -> float:
    """A summary that claims nothing raises no alarm."""
    support = weights.of_summary(summary.signals.values())
    return 1.0 if support is None else support


def cross_validated(summaries: Sequence[Checked], without: Sequence[str] = ()) -> list[float]:
    scores: dict[int, float] = {}
    for training, held_out in folds([summary.case.source for summary in summaries]):
        weights = fit([summaries[n] for n in training], without)
        scores |= {n: support_of(summaries[n], weights) for n in held_out}
    return [scores[n] for n in range(len(summaries))]


def folds(sources: Sequence[str]) -> Iterator[tuple[list[int], list[int]]]:
    """The positions to fit on and those to score. A source is never on both sides."""
    numbers = np.array(document_numbers(sources)) % FOLDS
    for fold in np.unique(numbers):
        yield np.flatnonzero(numbers != fold).tolist(), np.flatnonzero(numbers == fold).tolist()
