"""Cuts a text into the runs that a template shows plain or marked."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from annotation.formats.records import EntityRecord
from annotation.models import Entity

Pieces = list[tuple[str, bool]]
"""Runs of a text, each with whether it is marked."""

_Entity = TypeVar("_Entity", Entity, EntityRecord)


def cut_at_entities(text: str, entities: Iterable[_Entity]) -> Iterator[tuple[str, _Entity | None]]:
    """Each run with the entity that it is. Of two that overlap, the one listed first is shown.

    The entities must come in the order of their starts.
    """
    end = 0
    for entity in entities:
        if entity.start >= end:
            yield text[end : entity.start], None
            yield text[entity.start : entity.end], entity
            end = entity.end
    yield text[end:], None


def marked(text: str, spans: Sequence[tuple[int, int]]) -> Pieces:
    """The spans may overlap."""
    cuts = sorted({0, len(text), *(edge for span in spans for edge in span)})
    return [
        (text[left:right], any(start <= left < end for start, end in spans))
        for left, right in pairwise(cuts)
    ]
