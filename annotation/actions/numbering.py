"""Numbers a study's runs and draws from 1."""

from typing import Any

from django.db.models import Max, QuerySet


def next_number(stored: QuerySet[Any]) -> int:
    """Call it while the study is locked."""
    return (stored.aggregate(last=Max("number"))["last"] or 0) + 1
