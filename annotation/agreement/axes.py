"""Agreement on entities: the three axes, overall and by kind of entity."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.judged import Axis, JudgedItem, Outcome, Placed, placed_entities
from annotation.agreement.raters import MISSING, Agreement, Ratings, agreement

MOST_PAIRS_IN_BREAKDOWNS = 15
"""With more pairs than six annotators make, each has too little of one type or system."""

ByAxis = dict[Axis, Agreement]


@dataclass(frozen=True, slots=True)
class EntityAgreement:
    overall: ByAxis
    unmatched: ByAxis
    by_type: dict[str, ByAxis]
    by_system: dict[str, ByAxis]


def entity_agreement(items: Sequence[JudgedItem], bootstrap: Bootstrap) -> EntityAgreement:
    """From independent answers. "Unsure", "not an entity" and added entities stay out."""
    entities = placed_entities(items)
    ratings = _ratings(entities)
    few_pairs = len(ratings[Axis.ORIGIN].overlapping_pairs()) <= MOST_PAIRS_IN_BREAKDOWNS

    def among(rows: Sequence[int], *, pairwise: bool) -> ByAxis:
        subsets = {axis: ratings[axis].where(np.array(rows, dtype=np.int64)) for axis in Axis}
        pairs = subsets[Axis.ORIGIN].overlapping_pairs() if pairwise else []
        return {axis: agreement(subsets[axis], bootstrap, pairs) for axis in Axis}

    def breakdown(names: Callable[[Placed], Iterable[str]]) -> dict[str, ByAxis]:
        groups = defaultdict(list)
        for row, placed in enumerate(entities):
            for name in names(placed):
                groups[name].append(row)
        return {name: among(groups[name], pairwise=few_pairs) for name in sorted(groups)}

    unmatched = [row for row, placed in enumerate(entities) if placed.entity.unmatched]
    return EntityAgreement(
        overall={axis: agreement(ratings[axis], bootstrap) for axis in Axis},
        unmatched=among(unmatched, pairwise=True),
        by_type=breakdown(lambda placed: [placed.entity.type]),
        by_system=breakdown(lambda placed: placed.item.systems),
    )


def _ratings(entities: Sequence[Placed]) -> dict[Axis, Ratings]:
    outcomes: dict[Outcome, int] = {}
    rows = [outcomes.setdefault(entity.outcome, len(outcomes)) for _, entity in entities]
    labels = (label for outcome in outcomes if not outcome.added for label in outcome.labels)
    annotators = tuple(sorted({label.annotator.name for label in labels}))
    column = {name: index for index, name in enumerate(annotators)}
    documents = np.array([item.document for item, _ in entities], dtype=np.int64)

    def on(axis: Axis) -> Ratings:
        classes = axis.classes
        codes = np.full((len(outcomes), len(annotators)), MISSING, dtype=np.int8)
        for outcome, row in outcomes.items():
            for label in () if outcome.added else outcome.labels:
                if chosen := axis.class_of(label.independent):
                    codes[row, column[label.annotator.name]] = classes.index(chosen)
        return Ratings("entity", classes, annotators, codes[rows], documents)

    return {axis: on(axis) for axis in Axis}
