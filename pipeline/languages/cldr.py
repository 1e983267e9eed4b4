"""The tables that Unicode's CLDR gives for a language, through Babel."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, get_decimal_symbol
from babel.units import format_unit

from pipeline.languages.tables import Row

_COUNTS = (1, 2, 5, 1_000_000)
"""Between them they call for each form of a noun."""
_SCALE = re.compile(r"0\s(?P<word>[^\W\d]+)")
_NO_PLACE = ("001", "EU", "EZ", "UN", "QO", "XA", "XB", "ZZ")


def cldr_tables(code: str, common: Mapping[str, list[Row]]) -> dict[str, list[Row]]:
    """`common` says which units and currencies are wanted, and their English names."""
    try:
        locale = Locale(code)
    except UnknownLocaleError:
        return {}
    short = list(_numbered(locale.months, "abbreviated"))
    months = list(_numbered(locale.months, "wide"))
    return {
        "traits": [tuple(_traits(locale))],
        "months": [(number, name.rstrip(".")) for number, name in months + short],
        "doubtful_months": [(row[1].rstrip("."),) for row in short if row not in months],
        "abbreviations": [(name[:-1],) for _, name in short if name.endswith(".")],
        "weekdays": list(_numbered(locale.days, "wide", first=1)),
        "scales": list(_scales(locale)),
        "unit_names": [
            *((name, *_unit_names(locale, unit)) for unit, name in common["cldr_units"]),
            *(_currency_names(locale, each) for row in common["cldr_currencies"] for each in row),
        ],
        "places": [(name,) for key, name in locale.territories.items() if key not in _NO_PLACE],
    }


def _traits(locale: Locale) -> Iterator[str]:
    if get_decimal_symbol(locale) == ",":
        yield "decimal_comma"
    date = locale.date_formats["short"].pattern
    if date.find("M") < date.find("d"):
        yield "month_first"
    if "d. MMM" in locale.date_formats["long"].pattern:
        yield "ordinal_point"


def _numbered(names: Mapping[Any, Any], width: str, first: int = 0) -> Iterator[tuple[str, str]]:
    for context in ("format", "stand-alone"):
        for number, name in names[context][width].items():
            if name.rstrip(".").isalpha():
                yield str(number + first), name


def _scales(locale: Locale) -> Iterator[Row]:
    for patterns in locale.compact_decimal_formats["long"].values():
        for power, pattern in patterns.items():
            if found := _SCALE.fullmatch(pattern.pattern):
                yield power, found["word"]


def _unit_names(locale: Locale, unit: str) -> Iterable[str]:
    """Only the long ones: CLDR shortens a year to "a" and a month to "m"."""
    phrases = (format_unit(count, unit, "long", "0", locale) for count in _COUNTS)
    names = {" ".join(re.sub(r"\d", "", phrase).split()) for phrase in phrases}
    return sorted(name for name in names if len(name) > 1 and name != unit)


def _currency_names(locale: Locale, currency: str) -> Row:
    return currency, *sorted({get_currency_name(currency, count, locale) for count in _COUNTS})
