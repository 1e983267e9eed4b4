"""The passages of a summary that say nothing of the source."""

import re


def ignored_passages(summary: str, language: str = "en") -> list[tuple[int, int]]:
    """The start and end of each, in order and apart."""
    return [found.span() for found in re.finditer(r"(?s)<think>.*?</think>", summary)]
