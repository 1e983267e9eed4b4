"""Writes the English table of scientific units from Pint's definitions.

Run `python -m pipeline.quantities.pint_units` after changing the list below. The table is kept as
data because loading Pint takes a second and imports SciPy, which the web process must do without.
"""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pint

TABLE = Path(__file__).parents[1] / "languages" / "en" / "scientific_units.txt"

# Pint takes any prefix on any unit, and so would read "pat" and "am" as units. These are in use.
_PREFIXES = {
    "gram": "nano micro milli - kilo",
    "meter": "nano micro milli centi - kilo",
    "liter": "micro milli centi deci -",
    "mole": "nano micro milli",
    "watt": "milli - kilo mega giga tera",
    "watt_hour": "- kilo mega giga tera",
    "joule": "- kilo mega giga",
    "calorie": "- kilo",
    "volt": "milli - kilo",
    "ampere": "milli -",
    "ampere_hour": "milli -",
    "hertz": "- kilo mega giga",
    "byte": "- kilo mega giga tera peta",
    "bit": "kilo mega giga",
    "pascal": "hecto kilo mega",
    "bar": "milli",
    "sievert": "micro milli -",
    "becquerel": "- kilo mega",
    "second": "nano micro milli",
    "millimeter_Hg": "-",
    "decibel": "-",
    "horsepower": "-",
    "light_year": "-",
    "revolutions_per_minute": "-",
    "pound_force_per_square_inch": "-",
}
_SPELLINGS = {"meter": "metre", "liter": "litre", "gram": "gramme"}
_MICRO_SIGNS = ("µ", "u", "mc")
_WORDS = {"A", "B", "V", "J", "Ah", "cal", "um", "mcm", "ms", "us", "mcs", "ns", "ly"}
"""Symbols that stand after a number more often as something else."""


def table() -> str:
    heading = ["# Written by pipeline/quantities/pint_units.py from Pint. Don't edit.", "[units]"]
    return "\n".join([*heading, *_rows(), ""])


def _rows() -> Iterator[str]:
    registry: pint.UnitRegistry = pint.UnitRegistry(non_int_type=Decimal)
    for base, prefixes in _PREFIXES.items():
        kind = "duration" if base == "second" else "measure"
        for prefix in (each.strip("-") for each in prefixes.split()):
            unit = prefix + base
            factor = registry.Quantity(Decimal(1), unit).to(base).magnitude.normalize()
            names = dict.fromkeys(_names(unit, registry.get_symbol(unit)))
            yield ", ".join([kind, base, f"{factor:f}", *names])


def _names(unit: str, symbol: str) -> Iterator[str]:
    signs = [sign + symbol[1:] for sign in _MICRO_SIGNS] if unit.startswith("micro") else [symbol]
    yield from (sign.replace("_", "") for sign in signs if sign not in _WORDS and sign != unit)
    name = unit.replace("_", " ")
    for spelled in (name, *(name.replace(*pair) for pair in _SPELLINGS.items())):
        yield spelled
        if " per " not in spelled and not spelled.endswith(("z", "Hg")):
            yield f"{spelled}s"


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")
