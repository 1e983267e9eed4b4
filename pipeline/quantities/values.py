"""What a number, sum, date or time means, apart from how it is written."""

from dataclasses import dataclass, field, fields
from decimal import Decimal
from enum import Enum, StrEnum, auto

from pipeline.tokens import Span


class Kind(StrEnum):
    NUMBER = "number"
    ORDINAL = "ordinal"
    MONEY = "money"
    PERCENT = "percent"
    MEASURE = "measure"
    DURATION = "duration"
    AGE = "age"
    DATE = "date"
    TIME = "time"


class Bound(StrEnum):
    NONE = "none"
    ABOUT = "about"
    ABOVE = "above"
    AT_LEAST = "at_least"
    NEARLY = "nearly"
    BELOW = "below"
    AT_MOST = "at_most"


class Link(Enum):
    """How a quantity is joined to the one before it, in a range or a score."""

    NONE = auto()
    DASH = auto()
    WORD = auto()


@dataclass(frozen=True, slots=True)
class Amount:
    kind: Kind
    value: Decimal
    unit: str = ""
    digit: Decimal = field(default=Decimal(0), compare=False)
    """The place of the last significant digit as written: 100 for 2,400 km. 0 if exact."""
    step: Decimal = field(default=Decimal(0), compare=False)
    """The same in the base unit: 100,000 (metres)."""

    def gives(self, other: "Reading") -> bool:
        return self == other

    def resembles(self, other: "Reading") -> bool:
        """In the same unit, and within 10%."""
        if not isinstance(other, Amount) or (self.kind, self.unit) != (other.kind, other.unit):
            return False
        return 10 * abs(self.value - other.value) <= max(abs(self.value), abs(other.value))


@dataclass(frozen=True, slots=True)
class Moment:
    """A date, a time of day or a named period, with only the fields that the text gives."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    minute: int | None = None
    period: str | None = None
    part: str | None = None

    def gives(self, other: "Reading") -> bool:
        """3 March 2019 gives March 2019, but not the other way round."""
        return isinstance(other, Moment) and all(
            getattr(other, name) in (None, getattr(self, name)) for name in _MOMENT_FIELDS
        )

    def resembles(self, other: "Reading") -> bool:
        """The two agree on a field."""
        return isinstance(other, Moment) and any(
            getattr(self, name) is not None and getattr(self, name) == getattr(other, name)
            for name in _MOMENT_FIELDS
        )


_MOMENT_FIELDS = tuple(each.name for each in fields(Moment))

Reading = Amount | Moment


@dataclass(frozen=True, slots=True)
class Quantity:
    kind: Kind
    span: Span
    readings: tuple[Reading, ...]
    """Several where the text is ambiguous (5m, 10 pounds, 03/04/2019); none for "hundreds"."""
    numeral: Span | None = None
    """The tokens that make one number: no part of them is a number of its own."""
    number: Decimal | None = None
    """That number, before any unit. None where it counts nothing, or is only an article."""
    bound: Bound = Bound.NONE
    qualifier: str = ""
    """Past, future, a time zone. It may be left out, but not contradicted."""
    link: Link = Link.NONE

    @property
    def values(self) -> set[Decimal]:
        """Its number, as written and in each base unit."""
        values = {each.value for each in self.readings if isinstance(each, Amount)}
        return values if self.number is None else {*values, self.number}
