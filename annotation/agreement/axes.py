"""Agreement on entities: the three axes, overall and by kind of entity."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.judged import Axis, JudgedItem, Placed, placed_entities
from annotation.agreement.raters import MISSING, Agreement, Ratings, agreement
from annotation.labels import Answer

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
    entities = [p for p in placed_entities(items) if p.entity.labels and not p.entity.added]
    ratings = _ratings(entities)
    raters = ratings[Axis.ORIGIN].full_number
    few_pairs = len(ratings[Axis.ORIGIN].overlapping_pairs()) <= MOST_PAIRS_IN_BREAKDOWNS

    def among(rows: Sequence[int], *, pairwise: bool) -> ByAxis:
        subsets = {axis: ratings[axis].where(rows) for axis in Axis}
        pairs = subsets[Axis.ORIGIN].overlapping_pairs() if pairwise else []
        return {axis: agreement(subsets[axis], bootstrap, pairs, raters) for axis in Axis}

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
    annotators = tuple(sorted({j.annotator for p in entities for j in p.entity.labels}))
    column = {name: index for index, name in enumerate(annotators)}
    distinct: dict[Answer, int] = {}
    rows, columns, answers = [], [], []
    for row, placed in enumerate(entities):
        for label in placed.entity.labels:
            if label.independent:
                rows.append(row)
                columns.append(column[label.annotator])
                answers.append(distinct.setdefault(label.independent, len(distinct)))
    documents = np.array([placed.item.document for placed in entities], dtype=np.int64)

    def on(axis: Axis) -> Ratings:
        chosen = (axis.class_of(answer) for answer in distinct)
        code = np.array([axis.classes.index(name) if name else MISSING for name in chosen])
        codes = np.full((len(entities), len(annotators)), MISSING, dtype=np.int8)
        codes[rows, columns] = code[answers]
        return Ratings("entity", axis.classes, annotators, codes, documents)

    return {axis: on(axis) for axis in Axis}
