"""A figure with its 95% interval, or the reason why there is none."""

import math
from dataclasses import dataclass
from statistics import NormalDist

CONFIDENCE = 0.95
ENOUGH_DOCUMENTS = 30


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float | None
    interval: tuple[float, float] | None = None
    n: int = 0
    """How many entities or summaries it rests on."""
    documents: int = 0
    dropped_draws: int = 0
    """Bootstrap draws in which it was undefined."""
    undefined: str | None = None
    warning: str | None = None


def few_documents(documents: int) -> str | None:
    if documents == 1:
        return "One document gives no interval."
    if documents < ENOUGH_DOCUMENTS:
        return f"Fewer than {ENOUGH_DOCUMENTS} documents: the interval is likely too narrow."
    return None


def wilson_interval(hits: int, n: int) -> tuple[float, float]:
    """(p + z²/2n ± z·√(p(1−p)/n + z²/4n²)) / (1 + z²/n), for p = hits/n and n > 0.

    Wilson 1927. Unlike the bootstrap's, it keeps a width when the share is 0 or 1.

    >>> [round(bound, 3) for bound in wilson_interval(0, 50)]
    [0.0, 0.071]
    """
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    p = hits / n
    centre = p + z**2 / (2 * n)
    margin = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    return (
        0.0 if hits == 0 else (centre - margin) / scale,
        1.0 if hits == n else (centre + margin) / scale,
    )


def summary_percentage(hits: int, n: int, documents: int, undefined: str) -> Estimate:
    """A share of summaries, from 0 to 100, with its Wilson interval."""
    if not n:
        return Estimate(None, undefined=undefined)
    low, high = wilson_interval(hits, n)
    return Estimate(100 * hits / n, (100 * low, 100 * high), n, documents)
