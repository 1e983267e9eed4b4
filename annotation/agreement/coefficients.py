"""Coefficients of agreement, from counts.

They work on the last axes, so that one call serves every bootstrap draw.
They give NaN where they are undefined; `raters` turns that into a reason.
"""

import numpy as np

from annotation.agreement.bootstrap import Floats, divide


def cohen_kappas(confusions: Floats) -> Floats:
    """κ = (pₒ − pₑ) / (1 − pₑ), where pₑ is the agreement of two raters who guess at their rates.

    Cohen 1960. NaN without units, and where both raters used one and the same class, since pₑ
    is then 1.

    >>> cohen_kappas(np.array([[[20, 5], [10, 15]], [[30, 0], [0, 0]]])).tolist()
    [0.4, nan]
    """
    n = confusions.sum(axis=(-2, -1))
    chance = (confusions.sum(axis=-1) * confusions.sum(axis=-2)).sum(axis=-1)
    return divide(n * _agreeing(confusions) - chance, n * n - chance)


def observed_agreement(confusions: Floats) -> Floats:
    """pₒ: the share of units that both raters put in one class. NaN without units.

    >>> float(observed_agreement(np.array([[20, 5], [10, 15]])))
    0.7
    """
    return divide(_agreeing(confusions), confusions.sum(axis=(-2, -1)))


def gwet_ac1(confusions: Floats) -> Floats:
    """AC1 = (pₒ − pₑ) / (1 − pₑ), with pₑ = Σπ(1 − π) / (q − 1) over all q classes, used or not.

    π is a class's mean share over the two raters. Gwet 2008. NaN only without units.

    >>> round(float(gwet_ac1(np.array([[90, 5], [5, 0]]))), 4)
    0.8895
    """
    chosen = confusions.sum(axis=-1) + confusions.sum(axis=-2)
    shares = divide(chosen, chosen.sum(axis=-1, keepdims=True))
    chance = (shares * (1 - shares)).sum(axis=-1) / (confusions.shape[-1] - 1)
    return (observed_agreement(confusions) - chance) / (1 - chance)


def unit_terms(counts: Floats) -> Floats:
    """What each unit adds to the sums that `fleiss_kappa` and `krippendorff_alpha` take.

    A row of `counts` has the number of raters who chose each class, m ≥ 2 in all. The terms
    are those counts, then its coincidences: Σn(n − 1) / (m − 1).

    >>> unit_terms(np.array([[2, 1], [0, 3]])).tolist()
    [[2.0, 1.0, 1.0], [0.0, 3.0, 3.0]]
    """
    coincidences = (counts * (counts - 1)).sum(axis=1) / (counts.sum(axis=1) - 1)
    return np.column_stack([counts, coincidences])


def fleiss_kappa(sums: Floats) -> Floats:
    """κ = (P − Pₑ) / (1 − Pₑ): P is the share of agreeing pairs, Pₑ = Σp² over the classes.

    Fleiss 1971, for units that all have the same number of ratings. With two raters it is
    Scott's π. NaN without units, or with one class only.

    >>> round(float(fleiss_kappa(unit_terms(np.array([[3, 0], [2, 1], [0, 3]])).sum(0))), 2)
    0.55
    """
    n, coincidences, squares = _parts(sums)
    return divide(n * coincidences - squares, n * n - squares)


def krippendorff_alpha(sums: Floats) -> Floats:
    """α = 1 − (n − 1)·(n − Σo_cc) / (n² − Σn_c²), over the n ratings of units with two or more.

    Krippendorff 2011, for nominal classes. NaN without units, or with one class only.

    >>> round(float(krippendorff_alpha(unit_terms(np.array([[3, 0], [1, 1], [0, 2]])).sum(0))), 2)
    0.5
    """
    n, coincidences, squares = _parts(sums)
    return 1 - divide((n - 1) * (n - coincidences), n * n - squares)


def _agreeing(confusions: Floats) -> Floats:
    return np.trace(confusions, axis1=-2, axis2=-1)


def _parts(sums: Floats) -> tuple[Floats, Floats, Floats]:
    ratings = sums[..., :-1]
    return ratings.sum(axis=-1), sums[..., -1], (ratings**2).sum(axis=-1)
