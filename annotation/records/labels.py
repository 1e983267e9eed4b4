"""The label scheme."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from annotation.wording import quoted
from pipeline.errors import NehrError


class Status(StrEnum):
    ANSWERED = "answered"
    UNSURE = "unsure"
    NOT_ENTITY = "not_entity"


class Origin(StrEnum):
    EXACT = "exact"
    VARIATION = "variation"
    INFERABLE = "inferable"
    HALLUCINATION = "hallucination"

    @property
    def in_document(self) -> bool:
        return self in (Origin.EXACT, Origin.VARIATION)


class Usage(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"


class MarkLabel(StrEnum):
    """FaithBench's labels for a free span."""

    UNWANTED = "Unwanted"
    INTRINSIC = "Unwanted.Intrinsic"
    EXTRINSIC = "Unwanted.Extrinsic"
    QUESTIONABLE = "Questionable"
    BENIGN = "Benign"


MEANINGS: dict[StrEnum, str] = {
    Origin.EXACT: "In the source, in the same words.",
    Origin.VARIATION: "In the source, in another form.",
    Origin.INFERABLE: "Not in the source, but follows from it with general knowledge.",
    Origin.HALLUCINATION: "Not in the source and doesn't follow from it, even if true.",
    Usage.CORRECT: "The source supports the way that the summary uses it.",
    Usage.INCORRECT: "The source doesn't support the way that the summary uses it.",
    Status.UNSURE: "You can't decide.",
    Status.NOT_ENTITY: "These words are no name, date or quantity: the tagger's error.",
    MarkLabel.UNWANTED: "A hallucination that a reader would not accept.",
    MarkLabel.INTRINSIC: "Unwanted: it contradicts the source.",
    MarkLabel.EXTRINSIC: "Unwanted: the source neither gives nor implies it.",
    MarkLabel.QUESTIONABLE: "Readers could differ on whether it is a hallucination.",
    MarkLabel.BENIGN: "Unsupported, but acceptable to a reader.",
}


@dataclass(frozen=True, slots=True)
class Answer:
    """What one person says of one entity. An impossible answer can't be made."""

    status: Status = Status.ANSWERED
    origin: Origin | None = None
    usage: Usage | None = None

    def __post_init__(self) -> None:
        if self.status is not Status.ANSWERED:
            if self.origin or self.usage:
                raise NehrError(f'An answer of "{self.status}" has no origin or usage.')
        elif not (self.origin and self.usage):
            raise NehrError("An answer needs both an origin and a usage.")
        elif self.origin is Origin.HALLUCINATION and self.usage is Usage.CORRECT:
            raise NehrError('A hallucination is always "incorrect".')

    @classmethod
    def parse(cls, status: str | None, origin: str | None, usage: str | None) -> "Answer":
        """From stored or typed values, where empty means absent."""
        return cls(
            _member(Status, status) or Status.ANSWERED,
            _member(Origin, origin),
            _member(Usage, usage),
        )


@dataclass(frozen=True, slots=True)
class FinalLabel:
    """Where an entity stands. With status `answered`, an axis that is None is unresolved."""

    status: Status
    origin: Origin | None = None
    usage: Usage | None = None

    @property
    def resolved(self) -> bool:
        return self.status is not Status.ANSWERED or bool(self.origin and self.usage)


def span_labels(answer: Answer | FinalLabel) -> tuple[MarkLabel, ...]:
    """Our two axes as FaithBench's labels; none where it would have no annotation."""
    if answer.status is Status.UNSURE:
        return (MarkLabel.QUESTIONABLE,)
    if answer.origin is Origin.HALLUCINATION:
        return MarkLabel.UNWANTED, MarkLabel.EXTRINSIC
    if answer.usage is Usage.INCORRECT:
        return MarkLabel.UNWANTED, MarkLabel.INTRINSIC
    return (MarkLabel.BENIGN,) if answer.origin is Origin.INFERABLE else ()


_Value = TypeVar("_Value", bound=StrEnum)


def _member(kind: type[_Value], value: str | None) -> _Value | None:
    if not value:
        return None
    try:
        return kind(value)
    except ValueError:
        name = kind.__name__.lower()
        raise NehrError(f"{quoted(value)} is no {name}: use {', '.join(kind)}.") from None
