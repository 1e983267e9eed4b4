"""How well a yes-or-no signal finds what people found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from annotation.agreement.bootstrap import Bootstrap, Floats, divide, tally
from annotation.agreement.estimates import Estimate

_TN, _FN, _FP, _TP = range(4)


@dataclass(frozen=True, slots=True)
class Classification:
    """The counts are as sampled, also where the figures are weighted."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    balanced_accuracy: Estimate


def classify(
    documents: ArrayLike,
    flagged: ArrayLike,
    actual: ArrayLike,
    bootstrap: Bootstrap,
    weights: ArrayLike | None = None,
) -> Classification:
    """Precision TP/(TP + FP), recall TP/(TP + FN), F1 2TP/(2TP + FP + FN), balanced accuracy.

    The last is the mean of both classes' recalls (Brodersen et al. 2010). Each is undefined
    where it would divide by 0; scikit-learn would give 0, or leave a class out.

    >>> found = classify([1, 2, 3, 4], [1, 1, 1, 0], [1, 1, 0, 0], Bootstrap())
    >>> found.recall.value, found.f1.value, found.balanced_accuracy.value
    (1.0, 0.8, 0.75)
    """
    cells = 2 * np.asarray(flagged, dtype=np.int64) + np.asarray(actual, dtype=np.int64)
    tn, fn, fp, tp = np.bincount(cells, minlength=4).tolist()
    n = len(cells)
    resampled = bootstrap.resample(tally(documents, cells, 4, weights))
    return Classification(
        true_positives=tp,
        false_positives=fp,
        false_negatives=fn,
        true_negatives=tn,
        precision=resampled.estimate(_precision, tp + fp, "Nothing was flagged."),
        recall=resampled.estimate(_recall, tp + fn, "Annotators found no such case."),
        f1=resampled.estimate(_f1, n, "Nothing was flagged, and annotators found no such case."),
        balanced_accuracy=resampled.estimate(
            _balanced_accuracy, n, "Annotators' labels are of one class only."
        ),
    )


def _share(sums: Floats, hit: int, miss: int) -> Floats:
    return divide(sums[..., hit], sums[..., hit] + sums[..., miss])


def _precision(sums: Floats) -> Floats:
    return _share(sums, _TP, _FP)


def _recall(sums: Floats) -> Floats:
    return _share(sums, _TP, _FN)


def _f1(sums: Floats) -> Floats:
    return divide(2 * sums[..., _TP], 2 * sums[..., _TP] + sums[..., _FP] + sums[..., _FN])


def _balanced_accuracy(sums: Floats) -> Floats:
    return (_recall(sums) + _share(sums, _TN, _FP)) / 2
