"""Reads the summaries of each selector and imported system."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.agreement.detectors import read_score
from annotation.agreement.judged import QUANTITY_SPELLINGS, EntityKind, ScoredSummary, System
from annotation.agreement.scoring import Scoring
from annotation.models import Item, Run, Selection, Study, Summary
from annotation.queries.runs import numbered_run
from annotation.wording import UNNAMED
from pipeline.entities import MatchKind
from pipeline.selection import Selector

# As in the paper: the baselines, then its method, then the oracles.
_ORDER: list[str] = [
    Selector.BEAM,
    Selector.BEST_PROBABILITY,
    Selector.ENTAILMENT,
    Selector.MIN_NEHR,
    Selector.MIN_NEHR_EXACT,
    Selector.SUPPORT,
    Selector.MAX_ROUGE,
    Selector.MIN_ROUGE,
]


def of_kind(kind: str, path: str = "") -> Q:
    """`JudgedEntity.kind` as a filter on entities, which are reached by `path`."""
    quantity = Q(**{f"{path}type__in": QUANTITY_SPELLINGS})
    return quantity if kind == EntityKind.QUANTITIES else Q(**{f"{path}type__gt": ""}) & ~quantity


def runs_with_picks(study: Study) -> QuerySet[Run]:
    """The latest first."""
    picks = Selection.objects.filter(summary__run=OuterRef("pk"))
    return study.runs.filter(Exists(picks)).order_by("-number")


def reported_run(study: Study, number: int | None) -> Run | None:
    """That run, or else the latest that generated anything."""
    return runs_with_picks(study).first() if number is None else numbered_run(study, number)


def imported_summaries(study: Study) -> QuerySet[Summary]:
    """Without those for practice and checks, whose errors may be planted."""
    aside = [Item.Kind.PRACTICE, Item.Kind.CHECK]
    return study.summaries.filter(run=None).exclude(item__kind__in=aside)


def score_columns(study: Study) -> list[str]:
    """The names under which numbers came with imported summaries."""
    rows = imported_summaries(study).values_list("metadata", flat=True).iterator()
    return sorted({name for row in rows for name in row if read_score(row[name]) is not None})


def study_systems(study: Study, run: Run | None) -> tuple[System, ...]:
    picks = _by_name(run.candidates.annotate(name=F("selections__selector"))) if run else {}
    imported = _by_name(imported_summaries(study).annotate(name=F("system")))
    return (
        *(_system(name, False, picks[name]) for name in _ORDER if name in picks),
        *(_system(name or UNNAMED, True, imported[name]) for name in sorted(imported)),
    )


def _by_name(summaries: QuerySet[Any]) -> dict[str, list[ScoredSummary | None]]:
    """None stands for a summary that is not scored."""
    own, unmatched = Q(entities__added=False), Q(entities__match=MatchKind.NONE)
    counts = {"found": Count("entities", filter=own)}
    for kind in EntityKind:
        alike = own & of_kind(kind, "entities__")
        counts[f"all_{kind}"] = Count("entities", filter=alike)
        counts[f"unmatched_{kind}"] = Count("entities", filter=alike & unmatched)
    rows = (
        summaries.filter(name__isnull=False)
        .values("pk", "name")
        .annotate(**counts)
        .values(
            *("name", "scored", "document", "nehr", "nehr_exact", *counts),
            *("rouge1", "rouge2", "rouge_l", "support", "rules_version", "notices"),
        )
    )
    groups: dict[str, list[ScoredSummary | None]] = defaultdict(list)
    for row in rows:
        groups[row["name"]].append(_scored(row) if row["scored"] else None)
    return groups


def _scored(row: dict[str, Any]) -> ScoredSummary:
    rouge = row["rouge1"], row["rouge2"], row["rouge_l"]
    return ScoredSummary(
        document=row["document"],
        entities=row["found"],
        nehr=row["nehr"],
        nehr_exact=row["nehr_exact"],
        rouge=None if None in rouge else rouge,
        support=row["support"],
        kinds={kind: (row[f"all_{kind}"], row[f"unmatched_{kind}"]) for kind in EntityKind},
        scoring=Scoring(row["rules_version"], tuple(row["notices"])),
    )


def _system(name: str, imported: bool, summaries: list[ScoredSummary | None]) -> System:
    scored = tuple(filter(None, summaries))
    return System(name, imported, scored, len(summaries) - len(scored))
