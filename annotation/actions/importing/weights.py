"""Keeps entities that a balanced draw left out from being counted as if it had drawn them."""

from annotation.records.types import SummaryRecord
from annotation.wording import quoted
from pipeline.entities import MatchKind
from pipeline.errors import NehrError


def require_known_weights(summary: SummaryRecord) -> None:
    """A draw gives one chance to all that it takes from a side, exact or unmatched.

    So an entity with no chance, beside one of its side that has, was not drawn. The drawn ones
    stand for it already, and with a weight of its own it would count twice.
    """
    if summary.item is None:
        return
    asked = [
        (entity, entity.match.kind is MatchKind.EXACT)
        for entity in summary.own_entities
        if entity.to_label and entity.match
    ]
    thinned = {side for entity, side in asked if (entity.draw_chance or 1) < 1}
    for entity, side in asked:
        if side in thinned and entity.draw_chance is None:
            raise NehrError(
                f"the balanced draw left out {quoted(summary.text[entity.start : entity.end])} at "
                f"offsets {entity.start} to {entity.end}, so an answer on it would bias the "
                "weighted figures. Remove its labels and verdict, or import them into another "
                'study, without "item" and "draw_chance"'
            )
