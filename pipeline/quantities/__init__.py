"""Numbers, sums, dates and times in a text, read by rules."""

from pipeline.quantities.tagging import find_quantities

__all__ = ["find_quantities"]
