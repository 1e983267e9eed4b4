"""How the summaries behind a figure were scored, which its reader needs to know."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

UNKNOWN_RULES = "unknown"


@dataclass(frozen=True, slots=True)
class Scoring:
    """Of one summary."""

    rules_version: int | None = None
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ScoringCounts:
    """Numbers of summaries."""

    rules_versions: dict[str, int]
    notices: dict[str, int]


def count_scoring(summaries: Iterable[Scoring | None]) -> ScoringCounts:
    """None stands for a summary that is not scored.

    >>> count_scoring([Scoring(2, ("Mind.",)), Scoring(2), Scoring(None), None])
    ScoringCounts(rules_versions={'2': 2, 'unknown': 1}, notices={'Mind.': 1})
    """
    scored = list(filter(None, summaries))
    versions = Counter(str(one.rules_version or UNKNOWN_RULES) for one in scored)
    notices = Counter(notice for one in scored for notice in one.notices)
    return ScoringCounts(dict(sorted(versions.items())), dict(sorted(notices.items())))
