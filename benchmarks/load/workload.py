"""The rows that both tools are given: an article each, and a summary with eight entities."""

import random
from dataclasses import dataclass
from enum import Enum, auto

from benchmarks.synthetic import article, summary_and_spans

ANSWER = {"origin": "exact", "usage": "correct"}


class Depth(Enum):
    """What a file holds beside the texts."""

    TEXTS = auto()
    ENTITIES = auto()
    LABELS = auto()
    """One annotator's, on every entity."""


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    source: str
    summary: str
    spans: list[tuple[int, int]]


def make_rows(count: int) -> list[Row]:
    chance = random.Random(0)
    return [Row(f"d{n}", article(chance), *summary_and_spans(chance)) for n in range(count)]
