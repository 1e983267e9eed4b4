from collections import defaultdict
from decimal import Decimal

import pint
import pytest

from pipeline.languages import get_language
from pipeline.quantities import pint_units


def test_the_table_is_what_pint_gives():
    written = pint_units.TABLE.read_text("utf-8")

    assert written == pint_units.table(), "Run python -m pipeline.quantities.pint_units"


def test_everyday_units_agree_with_pint():
    registry = pint.UnitRegistry(non_int_type=Decimal)
    checked = defaultdict(set)
    for kind, base, factor, *names in get_language("en").rows("units"):
        for name in names if kind == "measure" and base in ("inch", "ounce", "pint") else ():
            if len(name) > 3 and name in registry:
                size = registry.Quantity(Decimal(1), name).to(base).magnitude
                assert size == pytest.approx(Decimal(factor)), name
                checked[base].add(factor)

    assert {base: len(factors) for base, factors in checked.items()} == {
        "inch": 4,
        "ounce": 3,
        "pint": 2,
    }
