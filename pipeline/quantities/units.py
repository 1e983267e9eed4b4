"""Currencies and units of measure."""

from collections import defaultdict
from dataclasses import dataclass, field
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
    name: str = field(default="", compare=False)
    """As its table writes it, since only letter case tells mW from MW."""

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
            meanings[name.casefold()] += (Unit(Kind(kind), base, Decimal(factor), name),)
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
    found = _read_single(tokens, index)
    if found is None:
        return _read_after_adjective(tokens, index)
    end, units = found
    # A dose or a concentration: mg/kg, mmol per litre.
    is_rate = tokens[end].gap is Gap.SLASH or tokens.continues_with(end, "per")
    start = end + (tokens[end].gap is not Gap.SLASH)
    divisor = unit_table(tokens.language).starting(tokens, start) if is_rate else None
    if divisor is None or not units[0].kind is divisor[1][0].kind is Kind.MEASURE:
        return found
    over, under = units[0], divisor[1][0]
    rate = Unit(Kind.MEASURE, f"{over.base}/{under.base}", over.factor / under.factor)
    return divisor[0].end, (rate,)


def _read_single(tokens: Tokens, index: int) -> tuple[int, tuple[Unit, ...]] | None:
    word, gap = tokens.continuing(index), tokens[index].gap
    found = unit_table(tokens.language).starting(tokens, index) if word else None
    if found is None or read_currency(tokens, index):
        return None
    span, units = found
    must_touch = span.end - index == 1 and tokens.continues_with(index, "attached_units")
    if must_touch and gap is not Gap.NONE:
        return None
    is_single = gap is Gap.HYPHEN or tokens[index - 1].key in tokens.language.words("one")
    if tokens.continues_with(index, "ordinal_units") and not is_single:
        return None
    if _is_a_name_after_a_year(tokens, index):
        return None
    as_written = tuple(unit for unit in units if unit.name == tokens[index].text)
    return span.end, (as_written if tokens.is_cased and as_written else units)


def _is_a_name_after_a_year(tokens: Tokens, index: int) -> bool:
    """As in "the 1965 Watts riots"."""
    word, year = tokens[index], tokens[index - 1].key
    is_name = word.text.istitle() and tokens.language.is_proper_name(word.key)
    is_name &= not tokens.language.has("capitalised_nouns")
    return is_name and len(year) == 4 and "1800" < year < "2100"


def _read_after_adjective(tokens: Tokens, index: int) -> tuple[int, tuple[Unit, ...]] | None:
    """As in "three more days" and "eight long months"; not "three died days later"."""
    word = tokens.continuing(index)
    is_adjective = tokens.continues_with(index, "before_time_unit") or (
        word.endswith(tuple(tokens.language.words("adjective_endings")))
        and not tokens.language.is_function_word(word)
        and not tokens.continues_with(index + 2, "after_elapsed_time")
    )
    found = _read_single(tokens, index + 1) if is_adjective else None
    return found if found and found[1][0].kind is Kind.DURATION else None
