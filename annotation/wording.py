"""Numbers and lists, as they stand in a sentence."""

import re
from collections.abc import Iterable

UNNAMED = "(unnamed)"
"""How a system with no name is shown."""


def counted(count: int, noun: str) -> str:
    if count != 1:
        noun = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{count:,} {noun}"


def listed(names: Iterable[str]) -> str:
    """There must be at least one."""
    *others, last = [name or UNNAMED for name in names]
    return f"{', '.join(others)} and {last}" if others else last
