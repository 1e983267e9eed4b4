"""The passages of a summary that pages show dimmed."""

from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf

from annotation.records.types import Span


def shown_language(path: str = "") -> Coalesce:
    """`Summary.known_language` as a column, for lists that don't load the documents."""
    return Coalesce(NullIf(f"{path}document__language", Value("")), f"{path}language")


def dimmed_spans(summary: str, language: str | None) -> list[Span]:
    """Its preamble, closing notes and markup. A summary of no known language is read as English."""
    from pipeline.prose import ignored_passages  # Late, so that the site starts without its tables.

    return [Span(start, end) for start, end in ignored_passages(summary, language or "en")]
