"""The characters that a database or UTF-8 would refuse: NUL, and half of a surrogate pair."""

import re

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """With each of them replaced. The length, and so each offset, stays."""
    return UNSTORABLE.sub("\ufffd", text)
