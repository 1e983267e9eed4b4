"""The same work, done by either tool."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import TypeVar

from benchmarks.load.label_studio import LabelStudio
from benchmarks.load.nehr_site import Nehr
from benchmarks.load.potato import Potato
from benchmarks.load.workload import Depth, Row

Result = TypeVar("Result")

_IMPORTS = 3
_ITEMS_LABELLED = 60
_EXPORTS = 3


@dataclass(frozen=True, slots=True)
class Costs:
    """In seconds, but for the memory. Each repeated measure is its median."""

    start: float
    import_texts: float
    import_entities: float
    next_and_save: float
    export: float
    megabytes: float
    megabytes_with_helpers: float


def timed(work: Callable[..., Result], *arguments: object) -> tuple[float, Result]:
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def measure(tool: Nehr | LabelStudio, rows: Sequence[Row]) -> Costs:
    def imported(name: str, depth: Depth) -> tuple[float, str]:
        study = tool.new_study(name)
        seconds, count = timed(tool.upload, study, tool.encode(rows, depth))
        _require(count, len(rows), "rows imported")
        return seconds, study

    import_texts = median(imported(f"texts-{n}", Depth.TEXTS)[0] for n in range(_IMPORTS))

    import_entities, study = imported("entities", Depth.ENTITIES)
    tool.put_up(study)
    rounds = [timed(tool.label_next, study) for _ in rows[:_ITEMS_LABELLED]]
    _require(tool.count_labels(tool.export(study)), sum(n for _, n in rounds), "labels saved")

    _, study = imported("labels", Depth.LABELS)
    exports = [timed(tool.export, study) for _ in range(_EXPORTS)]
    _require(
        tool.count_labels(exports[0][1]), sum(len(row.spans) for row in rows), "labels exported"
    )
    tool.report(study)  # So that its memory counts.

    return Costs(
        start=tool.server.start_seconds,
        import_texts=import_texts,
        import_entities=import_entities,
        next_and_save=median(seconds for seconds, _ in rounds),
        export=median(seconds for seconds, _ in exports),
        megabytes=tool.server.megabytes(),
        megabytes_with_helpers=tool.server.megabytes_with_helpers(),
    )


def measure_in_turn(site: Nehr, potato: Potato, rows: Sequence[Row]) -> list[float]:
    """Seconds to fetch an item and save it: nehr's, Potato's, and Potato's without its page.

    They take turns item by item, so that whatever else the machine does slows each alike.
    """
    study = site.new_study("entities")
    site.upload(study, site.encode(rows, Depth.ENTITIES))
    site.put_up(study)
    ways = (partial(site.label_next, study), potato.label_next_page, potato.label_next_json)
    turns = [[timed(way) for way in ways] for _ in rows[:_ITEMS_LABELLED]]
    ours, page, bare = zip(*turns, strict=True)
    _require(site.count_labels(site.export(study)), sum(n for _, n in ours), "labels saved")
    _require(potato.count_labels(), sum(n for _, n in page + bare), "labels saved by Potato")
    return [median(seconds for seconds, _ in rounds) for rounds in (ours, page, bare)]


def _require(found: int, expected: int, what: str) -> None:
    if found != expected or not found:
        raise SystemExit(f"{found:,} {what}, where there should be {expected:,}.")
