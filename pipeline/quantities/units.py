"""Currencies and units of measure."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from pipeline.quantities.values import Amount, Kind
from pipeline.tables import read_rows, read_words
from pipeline.tokens import Gap, PhraseTable, Tokens

# Words or initials in their own right, so units only where they touch the number.
_ATTACHED_ONLY = frozenset({"in", "m", "g", "p", "c", "f", "l", "t", "st", "h", "w"})
_BEFORE_TIME_UNIT = ("more", "further", "consecutive", "straight", "successive", "full")


@dataclass(frozen=True, slots=True)
class Unit:
    kind: Kind
    base: str = ""
    factor: Decimal = Decimal(1)

    def of(self, number: Decimal) -> Amount:
        digit = Decimal(1).scaleb(int(number.normalize().as_tuple().exponent))
        return Amount(self.kind, number * self.factor, self.base, digit, digit * self.factor)


COUNT = Unit(Kind.NUMBER)
SCORE = Unit(Kind.NUMBER, "score")
PERCENT = Unit(Kind.PERCENT, "percent")
YEARS_OLD = Unit(Kind.AGE, "month", Decimal(12))


@cache
def unit_table() -> PhraseTable[tuple[Unit, ...]]:
    meanings: dict[str, tuple[Unit, ...]] = defaultdict(tuple)
    for kind, base, factor, *names in read_rows("units"):
        for name in names:
            meanings[name] += (Unit(Kind(kind), base, Decimal(factor)),)
    return PhraseTable(meanings)


def read_currency(tokens: Tokens, index: int) -> tuple[int, tuple[Unit, ...]] | None:
    """The currency that stands before a number, and where it ends: £, US$, EUR."""
    if tokens[index].key not in read_words("currency_prefixes"):
        return None
    found = unit_table().starting(tokens, index)
    if found is None:
        return None
    span, units = found
    # "A$5" is in Australian dollars; "a $5 fee" is not.
    if span.end - index > 1 and not tokens.attached(index + 1):
        return None
    if units[0].kind is not Kind.MONEY or not tokens.continuing(span.end)[:1].isdecimal():
        return None
    return span.end, units


def read_unit(tokens: Tokens, index: int) -> tuple[int, tuple[Unit, ...]] | None:
    """The unit that follows a number, and where it ends."""
    word = tokens.continuing(index)
    if word in _BEFORE_TIME_UNIT and tokens.continuing(index + 1):
        later = unit_table().starting(tokens, index + 1)
        return (later[0].end, later[1]) if later and later[1][0].kind is Kind.DURATION else None
    found = unit_table().starting(tokens, index) if word else None
    if found is None or read_currency(tokens, index):
        return None
    span, units = found
    gap = tokens[index].gap
    if span.end - index == 1 and word in _ATTACHED_ONLY and gap is not Gap.NONE:
        return None
    if word == "second" and gap is not Gap.HYPHEN and tokens[index - 1].key not in ("1", "one"):
        return None
    return span.end, units
