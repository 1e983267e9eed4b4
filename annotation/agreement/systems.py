"""Tables 1 and 3: what the machine measures of each selector and imported system."""

from collections.abc import Callable
from dataclasses import dataclass

from annotation.agreement.bootstrap import Bootstrap
from annotation.agreement.estimates import Estimate, summary_percentage
from annotation.agreement.judged import EntityKind, ScoredSummary, System
from annotation.agreement.scoring import ScoringCounts, count_scoring

_UNSCORED = "Its summaries are not scored yet."


@dataclass(frozen=True, slots=True)
class KindScores:
    """As if the summaries had no other entities."""

    entities: int
    nehr: Estimate
    hallucinated_summaries: Estimate


@dataclass(frozen=True, slots=True)
class SystemScores:
    name: str
    imported: bool
    n: int
    documents: int
    unscored: int
    without_entities: int
    rouge1: Estimate
    rouge2: Estimate
    rouge_l: Estimate
    nehr: Estimate
    nehr_exact: Estimate
    hallucinated_summaries: Estimate
    """%HallSum."""
    entities_per_summary: Estimate
    support: Estimate
    kinds: dict[EntityKind, KindScores]
    untyped_entities: int
    scoring: ScoringCounts


def system_scores(system: System, bootstrap: Bootstrap) -> SystemScores:
    """Means over summaries, as in Akani et al. 2023.

    NEHR leaves out summaries with no entity, and ROUGE those with no reference. %HallSum is
    the share of all scored summaries that have an entity with no match.

    >>> summaries = (ScoredSummary(1, 2, 50.0, 50.0), ScoredSummary(2, 0, None, None))
    >>> scores = system_scores(System("beam", False, summaries), Bootstrap())
    >>> scores.nehr.value, scores.hallucinated_summaries.value, scores.without_entities
    (50.0, 50.0, 1)
    """
    summaries = system.summaries
    documents = len({summary.document for summary in summaries})

    def mean(measure: Callable[[ScoredSummary], float | None], undefined: str) -> Estimate:
        measured = [(s.document, value) for s in summaries if (value := measure(s)) is not None]
        return bootstrap.mean(
            [document for document, _ in measured],
            [value for _, value in measured],
            undefined if summaries else _UNSCORED,
        )

    def rouge(index: int) -> Estimate:
        return mean(lambda s: s.rouge[index] if s.rouge else None, "No document has a reference.")

    kinds = {kind: _kind_scores(system, kind, bootstrap) for kind in EntityKind}
    return SystemScores(
        name=system.name,
        imported=system.imported,
        n=len(summaries),
        documents=documents,
        unscored=system.unscored,
        without_entities=sum(not summary.entities for summary in summaries),
        rouge1=rouge(0),
        rouge2=rouge(1),
        rouge_l=rouge(2),
        nehr=mean(lambda s: s.nehr, "No summary has an entity."),
        nehr_exact=mean(lambda s: s.nehr_exact, "No summary has an entity."),
        hallucinated_summaries=summary_percentage(
            [(s.document, bool(s.nehr)) for s in summaries], _UNSCORED
        ),
        entities_per_summary=mean(lambda s: s.entities, _UNSCORED),
        support=mean(lambda s: s.support, "Its support was not scored."),
        kinds=kinds,
        untyped_entities=sum(s.entities for s in summaries)
        - sum(k.entities for k in kinds.values()),
        scoring=count_scoring(summary.scoring for summary in summaries),
    )


def _kind_scores(system: System, kind: EntityKind, bootstrap: Bootstrap) -> KindScores:
    counts = [(s.document, *s.kinds.get(kind, (0, 0))) for s in system.summaries]
    risks = [(document, 100 * absent / found) for document, found, absent in counts if found]
    undefined = f"No summary has {kind}." if counts else _UNSCORED
    flagged = [(document, bool(absent)) for document, _, absent in counts] if risks else []
    return KindScores(
        entities=sum(found for _, found, _ in counts),
        nehr=bootstrap.mean([d for d, _ in risks], [risk for _, risk in risks], undefined),
        hallucinated_summaries=summary_percentage(flagged, undefined),
    )
