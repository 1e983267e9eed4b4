"""Shapes of check that several tables share."""

from collections.abc import Iterable

from django.db.models import CheckConstraint, F, Q


def one_of(field: str, values: Iterable[str]) -> CheckConstraint:
    return CheckConstraint(
        name=f"%(class)s_{field}_known",
        condition=Q(**{f"{field}__in": [str(value) for value in values]}),
    )


def span_or_null(start: str, end: str) -> CheckConstraint:
    absent = Q(**{f"{start}__isnull": True, f"{end}__isnull": True})
    present = Q(**{f"{start}__isnull": False, f"{end}__isnull": False, f"{start}__lt": F(end)})
    return CheckConstraint(name=f"%(class)s_{start}_before_end", condition=absent | present)
