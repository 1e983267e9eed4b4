"""An item's chance of being drawn, over all the draws from its population."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from annotation.sampling.plan import Design

_FINGERPRINT_LENGTH = 8


def pack(fingerprints: Iterable[str]) -> str:
    return "".join(sorted(fingerprints))


@dataclass(frozen=True, slots=True)
class Reach:
    """What one draw could have taken."""

    number: int
    rate: float
    passed_over: frozenset[str]

    @classmethod
    def from_record(
        cls, number: int, design: str, eligible: int, parameters: Mapping[str, Any]
    ) -> "Reach | None":
        """None where the record, which may have come in a file, doesn't say."""
        drawn, packed = parameters.get("drawn"), parameters.get("passed_over")
        if not (isinstance(drawn, int) and 0 < drawn <= eligible and isinstance(packed, str)):
            return None
        starts = range(0, len(packed), _FINGERPRINT_LENGTH)
        passed_over = frozenset(packed[i : i + _FINGERPRINT_LENGTH] for i in starts)
        # Hard cases are ranked, not drawn by lot.
        return cls(number, 1.0 if design == Design.HARD else drawn / eligible, passed_over)


def inclusion_chance(fingerprint: str, drawn_in: int, draws: Sequence[Reach]) -> float:
    """1 − ∏(1 − rate), over the draws that reached it. Each rate is of what was left to take.

    So 10 of 100, then 30 of the other 90, gives all forty the chance 0.4:

    >>> first, second = Reach(1, 10 / 100, frozenset("b")), Reach(2, 30 / 90, frozenset("a"))
    >>> inclusion_chance("a", 1, [first, second]), inclusion_chance("b", 2, [first, second])
    (0.4, 0.4)
    """
    rates = [d.rate for d in draws if d.number == drawn_in or fingerprint in d.passed_over]
    return rates[0] if len(rates) == 1 else round(1 - prod(1 - rate for rate in rates), 12)
