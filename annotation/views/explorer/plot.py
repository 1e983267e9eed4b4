"""Where each candidate stands in the plot of NEHR against probability."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.reporting.svg import round_ticks
from annotation.views.explorer.rows import Row

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 520, 20, 290
_INSET = 18  # Keeps dots off the axes.
_LABEL_WIDTH, _LABEL_HEIGHT = 26, 14


@dataclass(frozen=True, slots=True)
class Dot:
    row: Row
    x: int
    y: int
    label_y: int | None
    """Only a selector's pick has a label."""


@dataclass(frozen=True, slots=True)
class Scatter:
    dots: list[Dot]
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    left: int = _LEFT
    right: int = _RIGHT
    top: int = _TOP
    bottom: int = _BOTTOM


def scatter(rows: Sequence[Row]) -> Scatter | None:
    points = [(r, r.probability, r.summary.nehr or 0) for r in rows if r.probability is not None]
    if not points:
        return None
    probabilities = [probability for _, probability, _ in points]
    xs = round_ticks(min(probabilities) - 0.01, max(probabilities) + 0.01)
    ys = round_ticks(0, max(10, *(risk for _, _, risk in points)))

    def x(value: float) -> int:
        return _scaled(value, xs, _LEFT + _INSET, _RIGHT - _INSET)

    def y(value: float) -> int:
        return _scaled(value, ys, _BOTTOM - _INSET, _TOP + _INSET)

    dots: list[Dot] = []
    # Picks come last, so that they are drawn on top.
    for row, probability, risk in sorted(points, key=lambda point: bool(point[0].selectors)):
        at = x(probability), y(risk)
        dots.append(Dot(row, *at, _free_place(*at, dots) if row.selectors else None))
    return Scatter(dots, [(x(v), _label(v)) for v in xs], [(y(v), _label(v)) for v in ys])


def _scaled(value: float, ticks: Sequence[float], first: int, last: int) -> int:
    return round(first + (last - first) * (value - ticks[0]) / (ticks[-1] - ticks[0]))


def _free_place(x: int, y: int, others: Sequence[Dot]) -> int:
    """The height for a dot's label: above it, and above any label that is in the way."""
    taken = [d.label_y for d in others if d.label_y is not None and abs(d.x - x) < _LABEL_WIDTH]
    place = y - 12
    while any(abs(place - other) < _LABEL_HEIGHT for other in taken):
        place -= _LABEL_HEIGHT
    return place


def _label(value: float) -> str:
    return f"{value:zg}".replace("-", "−")
