"""The entities and summaries behind a cell of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet
from django.db.models.functions import Greatest, Least, Substr

from annotation.agreement.judged import EntityKind, JudgedItem, Placed, placed_entities
from annotation.agreement.pooling import BinaryRule
from annotation.models import Entity, Summary
from annotation.queries.access import Member
from annotation.queries.passages import shown_language
from annotation.queries.reporting.study_data import study_data
from annotation.queries.reporting.system_scores import imported_summaries, of_kind
from annotation.queries.workbench.blindness import items_still_to_label
from annotation.reporting.subsets import Entities, Summaries, SystemSummaries
from annotation.wording import UNNAMED
from pipeline.entities import MatchKind

EVIDENCE_CONTEXT = 90

_Row = TypeVar("_Row")
_UNMATCHED = Entity.objects.filter(summary=OuterRef("pk"), added=False, match=MatchKind.NONE)
_SYSTEM_FILTERS = {
    "": Q(),
    "outside": Q(nehr__gt=0),
    "inexact": Q(nehr_exact__gt=0),
    "empty": Q(nehr=None),
    **{kind.value: Q(Exists(_UNMATCHED.filter(of_kind(kind)))) for kind in EntityKind},
}


@dataclass(frozen=True)
class Listing(Generic[_Row]):
    rows: Sequence[_Row]
    withheld: int
    """Labelled summaries that the reader has yet to label, whether or not they would be listed."""


def _visible(member: Member, items: Sequence[JudgedItem]) -> Listing[JudgedItem]:
    ahead = set(items_still_to_label(member.study, member.user).values_list("summary", flat=True))
    withheld = sum(item.id in ahead for item in items)
    return Listing([item for item in items if item.id not in ahead], withheld)


def entities_behind(member: Member, subset: Entities) -> Listing[Placed]:
    visible = _visible(member, study_data(member.study).items)
    rows = [placed for placed in placed_entities(visible.rows) if subset.holds(*placed)]
    return Listing(sorted(rows, key=lambda p: (p.item.id, p.entity.id)), visible.withheld)


def summaries_behind(member: Member, subset: Summaries, rule: BinaryRule) -> Listing[JudgedItem]:
    data = study_data(member.study)
    visible = _visible(member, data.items)
    rows = [item for item in visible.rows if subset.holds(item, rule, data.detectors)]
    return Listing(rows, visible.withheld)


def system_summaries(member: Member, subset: SystemSummaries) -> QuerySet[Summary]:
    """With the tagger's entities as `tagged`. No label is among them, so none is withheld."""
    study = member.study
    if subset.run:
        summaries = study.summaries.filter(
            run__number=subset.run, selections__selector=subset.system
        )
    else:
        name = "" if subset.system == UNNAMED else subset.system
        summaries = imported_summaries(study).filter(system=name)
    tagged = Entity.objects.filter(added=False).order_by("start")
    return (
        summaries.filter(_SYSTEM_FILTERS[subset.only], scored=True)
        .annotate(document_key=F("document__key"), shown_language=shown_language())
        .prefetch_related(Prefetch("entities", tagged, "tagged"))
        .order_by("document__key", "pk")
    )


def entity_details(ids: Sequence[int]) -> Mapping[int, Entity]:
    """With `evidence`, the source around the match, which begins `lead` characters into it."""
    lead = Least(F("source_start"), EVIDENCE_CONTEXT)
    length = F("source_end") - F("source_start") + lead + EVIDENCE_CONTEXT
    first = Greatest(F("source_start") - EVIDENCE_CONTEXT, 0) + 1
    return (
        Entity.objects.select_related("summary__item", "verdict")
        .annotate(
            document_key=F("summary__document__key"),
            shown_language=shown_language("summary__"),
            lead=lead,
            evidence=Substr("summary__document__source", first, length),
        )
        .in_bulk(ids)
    )


def summary_details(ids: Sequence[int]) -> Mapping[int, Summary]:
    summaries = Summary.objects.annotate(
        document_key=F("document__key"), shown_language=shown_language()
    )
    return summaries.prefetch_related("entities").in_bulk(ids)
