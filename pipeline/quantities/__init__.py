"""Numbers, sums, dates and times in text."""

import re

from pipeline.entities import Entity


def find_quantities(text: str) -> list[Entity]:
    found = re.finditer(r"\d+(?:[.,]\d+)*", text)
    return [Entity(number[0], number.start(), number.end(), "CARDINAL") for number in found]
