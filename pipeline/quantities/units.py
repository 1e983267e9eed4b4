"""Currencies and units of measure."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from pipeline.languages import Language, get_language
from pipeline.quantities.values import Amount, Kind
from pipeline.tokens import Gap, PhraseTable, Tokens, keys_of

_ENGLISH = get_language("en")
"""Its table defines the units. Other languages give their names for the English ones."""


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
def unit_table(language: Language) -> PhraseTable[tuple[Unit, ...]]:
    meanings: dict[str, tuple[Unit, ...]] = defaultdict(tuple)
    for kind, base, factor, *names in language.rows("units"):
        for name in names:
            meanings[name] += (Unit(Kind(kind), base, Decimal(factor)),)
    for english, *names in language.rows("unit_names"):
        units = unit_table(_ENGLISH).meanings[keys_of(english, _ENGLISH)]
        for name in map(str.casefold, names):
            meanings[name] += tuple(unit for unit in units if unit not in meanings[name])
    return PhraseTable(meanings, language)


def is_unit(key: str, language: Language) -> bool:
    return (key,) in unit_table(language).meanings


def read_currency(tokens: Tokens, index: int) -> tuple[int, tuple[Unit, ...]] | None:
    """The currency that stands before a number, and where it ends: £, US$, EUR."""
    if tokens[index].key not in tokens.language.words("currency_prefixes"):
        return None
    found = unit_table(tokens.language).starting(tokens, index)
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
    if tokens.continues_with(index, "before_time_unit") and tokens.continuing(index + 1):
        later = unit_table(tokens.language).starting(tokens, index + 1)
        return (later[0].end, later[1]) if later and later[1][0].kind is Kind.DURATION else None
    found = unit_table(tokens.language).starting(tokens, index) if word else None
    if found is None or read_currency(tokens, index):
        return None
    span, units = found
    gap = tokens[index].gap
    if (
        span.end - index == 1
        and tokens.continues_with(index, "attached_units")
        and gap is not Gap.NONE
    ):
        return None
    is_single = gap is Gap.HYPHEN or tokens[index - 1].key in tokens.language.words("one")
    if tokens.continues_with(index, "ordinal_units") and not is_single:
        return None
    return span.end, units
