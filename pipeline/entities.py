"""An entity of a summary, and what the source has for it.

Offsets count Unicode code points from 0, end excluded: `text[start:end]` is the span.
"""

from dataclasses import dataclass
from enum import StrEnum

QUANTITY_TYPES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL")
TERM_TYPE = "TERM"
"""For one of a study's own terms."""


@dataclass(frozen=True, slots=True)
class Entity:
    text: str
    start: int
    end: int
    type: str = ""
    """An OntoNotes type such as PERSON or DATE; whatever came with an import; or empty."""


class MatchKind(StrEnum):
    EXACT = "exact"
    VARIATION = "variation"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Match:
    kind: MatchKind
    rule: str | None = None
    """The variation rule that fired."""
    source_start: int | None = None
    source_end: int | None = None


@dataclass(frozen=True, slots=True)
class MatchedEntity:
    entity: Entity
    match: Match
    support: float | None = None
    """The support of its sentence, from 0 to 1, where it was asked for."""
