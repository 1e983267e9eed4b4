"""Where in the source an annotator should look."""

from dataclasses import dataclass
from enum import StrEnum

from pipeline.entities import Entity
from pipeline.matching import Source


class EvidenceKind(StrEnum):
    MATCH = "match"
    SPELLING = "spelling"
    LIKE_VALUE = "like_value"
    SENTENCE = "sentence"


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: EvidenceKind
    start: int
    end: int


def find_evidence(source: Source, summary: str, entity: Entity) -> list[Evidence]:
    match = source.match(entity, summary)
    if match.source_start is None or match.source_end is None:
        return []
    return [Evidence(EvidenceKind.MATCH, match.source_start, match.source_end)]
