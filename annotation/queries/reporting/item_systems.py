"""Which systems an item counts for in the report."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annotation.records.types import SampleRecord
from annotation.sampling.plan import Design
from annotation.wording import UNNAMED
from pipeline.selection import Selector

_SELECTOR = re.compile(rf"({'|'.join(Selector)})(?: \(run (\d{{1,9}})\))?")


class _System(NamedTuple):
    name: str
    run: int | None
    """Of a selector: one run's picks are not another's."""


class ItemSystems:
    """An item's text may also be the pick of a selector that nobody set out to study.

    The few items on which that selector happens to coincide would misrepresent it, so an item
    counts only for what its own draw asked for, or a draw that would have taken it.
    """

    def __init__(self, samples: Sequence[SampleRecord]) -> None:
        self._asked = {
            sample.number: {_system(name, sample.run) for name in asked_systems(sample)}
            for sample in samples
        }
        wide = (s.number for s in samples if s.design in (Design.ALL, Design.PAIRED))
        self._always = {system for sample in wide for system in self._asked[sample]}
        self._systems: dict[int, set[_System]] = {}
        self._runs: set[int] = set()

    def add(
        self, summary: int, names: Sequence[str], run: int | None, sample: SampleRecord | None
    ) -> None:
        systems = {_system(name, run or (sample.run if sample else None)) for name in names}
        if sample and (asked := self._asked[sample.number]):
            systems &= asked | self._always
        self._systems[summary] = systems
        self._runs |= {system.run for system in systems if system.run}

    def of(self, summary: int) -> tuple[str, ...]:
        """Once all are added. A selector is named with its run if the items have several."""
        shown = (
            f"{name} (run {run})" if run and len(self._runs) > 1 else name or UNNAMED
            for name, run in self._systems[summary]
        )
        return tuple(sorted(set(shown)))


def asked_systems(sample: SampleRecord) -> list[str]:
    """None are known of a draw that came with a file and doesn't list them."""
    names = sample.parameters.get("systems")
    return list(map(str, names)) if isinstance(names, list) else []


def _system(name: str, run: int | None) -> _System:
    if selector := _SELECTOR.fullmatch(name):
        return _System(selector[1], int(selector[2]) if selector[2] else run)
    return _System(name, None)
