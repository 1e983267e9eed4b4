"""What people save as they work: the contents of labels, marks and verdicts, and edits to them."""

from dataclasses import dataclass
from typing import Generic, TypeVar
from uuid import UUID

from annotation.records.labels import Answer, MarkLabel, Origin, Status, Usage
from pipeline.errors import NehrError

LONGEST_NOTE = 5000


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def __post_init__(self) -> None:
        if self.start >= self.end:
            raise NehrError(f"A span must start before it ends: {self.start} to {self.end}.")

    @classmethod
    def stored(cls, start: int | None, end: int | None) -> "Span | None":
        return None if start is None or end is None else cls(start, end)


def bounds(span: Span | None) -> tuple[int | None, int | None]:
    return (span.start, span.end) if span else (None, None)


@dataclass(frozen=True)
class VerdictContent:
    status: Status
    origin: Origin | None = None
    usage: Usage | None = None
    note: str = ""
    correction: Span | None = None
    """The entity's right boundary in the summary."""

    def __post_init__(self) -> None:
        Answer(self.status, self.origin, self.usage)  # Refuses an impossible one.

    @property
    def answer(self) -> Answer:
        return Answer(self.status, self.origin, self.usage)


@dataclass(frozen=True)
class LabelContent(VerdictContent):
    evidence: Span | None = None


@dataclass(frozen=True)
class MarkContent:
    span: Span | None
    labels: tuple[MarkLabel, ...]
    note: str = ""
    evidence: Span | None = None


Content = TypeVar("Content", VerdictContent, LabelContent, MarkContent)


@dataclass(frozen=True)
class Edit(Generic[Content]):
    """Replaces `version`, which is 0 at first, with the next. No content withdraws it."""

    version: int
    content: Content | None


@dataclass(frozen=True)
class LabelEdit(Edit[LabelContent]):
    entity: int | Span
    """The id of an entity that the item asks about, or the span of one that the author adds."""


@dataclass(frozen=True)
class MarkEdit(Edit[MarkContent]):
    key: UUID


@dataclass(frozen=True)
class VerdictEdit(Edit[VerdictContent]):
    entity: int
    basis: int | None = None
    """The sum of the versions of the labels that the adjudicator had before them."""


def label_subject(annotator: int, entity: int | Span) -> str:
    """Names a label in the history. An added entity has its span before it has an id."""
    which = f"{entity.start}-{entity.end}" if isinstance(entity, Span) else entity
    return f"label:{annotator}:{which}"


def mark_subject(key: UUID) -> str:
    return f"mark:{key}"


def verdict_subject(entity: int) -> str:
    return f"verdict:{entity}"
