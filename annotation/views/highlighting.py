"""Cuts a text into the segments that a template shows plain, marked or dimmed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from annotation.models import Entity
from annotation.queries.passages import dimmed_spans
from annotation.records.types import EntityRecord

Segments = list[tuple[str, bool]]
"""Segments of a text, each with whether it is marked."""

_Entity = TypeVar("_Entity", Entity, EntityRecord)
_Mark = TypeVar("_Mark")


def cut_at_entities(text: str, entities: Iterable[_Entity]) -> Iterator[tuple[str, _Entity | None]]:
    """Each segment with the entity that it is. Of two that overlap, the one listed first is shown.

    The entities must come in the order of their starts.
    """
    end = 0
    for entity in entities:
        if entity.start >= end:
            yield text[end : entity.start], None
            yield text[entity.start : entity.end], entity
            end = entity.end
    yield text[end:], None


def marked(text: str, spans: Sequence[tuple[int, int]]) -> Segments:
    """The spans may overlap."""
    cuts = sorted({0, len(text), *(edge for span in spans for edge in span)})
    return [
        (text[left:right], any(start <= left < end for start, end in spans))
        for left, right in pairwise(cuts)
    ]


def with_dimming(
    segments: Iterable[tuple[str, _Mark]], language: str | None
) -> list[tuple[Segments, _Mark]]:
    """For the segments of a whole summary: each cut again, into what is dimmed and what is not.

    A segment that is marked is never dimmed, since someone is asked to look at it.
    """
    segments = list(segments)
    spans = dimmed_spans("".join(words for words, _ in segments), language)
    cut, start = [], 0
    for words, mark in segments:
        end = start + len(words)
        within = [
            (max(span.start, start) - start, min(span.end, end) - start)
            for span in spans
            if span.start < end and start < span.end and not mark
        ]
        cut.append((marked(words, within), mark))
        start = end
    return cut
