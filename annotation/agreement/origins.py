"""Findings on entities' final labels: Table 2, and the machine's match against the origin."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotation.agreement.bootstrap import Bootstrap, Floats, Integers
from annotation.agreement.classification import Classification, classify
from annotation.agreement.estimates import Estimate
from annotation.agreement.judged import (
    BALANCED,
    EntityKind,
    JudgedItem,
    Outcome,
    Placed,
    placed_entities,
)
from annotation.agreement.scoring import ScoringCounts, count_scoring
from annotation.records.labels import Origin, Status, Usage
from pipeline.entities import MatchKind

Mask = NDArray[np.bool_]

FLAGS = {"nehr": (MatchKind.NONE,), "nehr_exact": (MatchKind.VARIATION, MatchKind.NONE)}
"""The matches that each measure counts against a summary."""
TARGETS = {
    "hallucination": (Origin.HALLUCINATION,),
    "outside": (Origin.INFERABLE, Origin.HALLUCINATION),
}

_REASONS = ("waiting", "unresolved_origin", "not_entity", "unsure", "added")
_NO_ENTITY = "No entity has a final origin."


@dataclass(frozen=True, slots=True)
class OriginShares:
    """A column of Table 2, in percent."""

    n: int
    of_all: Estimate
    of_side: Estimate
    correct: Estimate
    """Among those whose usage is resolved."""


@dataclass(frozen=True, slots=True)
class KindShares:
    """Of names or of quantities, in percent."""

    n: int
    outside: Estimate
    hallucination: Estimate
    incorrect: Estimate
    """Among those whose usage is resolved."""


@dataclass(frozen=True, slots=True)
class Signal:
    measure: str
    target: str
    result: Classification


@dataclass(frozen=True, slots=True)
class RuleResult:
    rule: str
    precision: Estimate
    """Of the entities that it matched, the share that people find in the document."""
    recall: Estimate
    """Of the entities that people call a variation, the share that it matched."""


@dataclass(frozen=True, slots=True)
class OriginFindings:
    sample: int | None
    """None for the whole study."""
    weighted: bool
    n: int
    inside: Estimate
    outside: Estimate
    origins: dict[Origin, OriginShares]
    matches: dict[MatchKind, dict[Origin, int]]
    signals: tuple[Signal, ...]
    rules: tuple[RuleResult, ...]
    low_nehr_picks: int
    """Summaries behind these figures that a selector chose for their low NEHR."""
    kinds: dict[EntityKind, KindShares]
    scoring: ScoringCounts
    left_out: dict[str, int]
    """Entities by their reason. An unresolved usage keeps one out of `correct` only."""


def origin_findings(
    items: Sequence[JudgedItem], bootstrap: Bootstrap
) -> tuple[OriginFindings, ...]:
    """The whole study as sampled; then, weighted, each sample that drew with unequal chances.

    Weights of different samples stand for different populations, so they are never mixed.
    """
    entities = placed_entities(items)
    findings = [_findings(entities, None, False, bootstrap)]
    for sample in sorted({item.sample or 0 for item in items if item.design == BALANCED}):
        own = [p for p in entities if p.item.sample == sample]
        as_sampled = _findings(own, sample, False, bootstrap)
        if 0 < as_sampled.n < findings[0].n:
            findings.append(as_sampled)
        if as_sampled.n:
            findings.append(_findings(own, sample, True, bootstrap))
    return tuple(findings)


@dataclass(frozen=True, slots=True)
class _Columns:
    documents: Integers
    weights: Floats
    origin: NDArray[np.str_]
    usage: NDArray[np.str_]
    match: NDArray[np.str_]
    rule: NDArray[np.str_]
    bootstrap: Bootstrap

    def share(self, hit: Mask, among: Mask, undefined: str, scale: int = 100) -> Estimate:
        documents, weights = self.documents[among], self.weights[among]
        return self.bootstrap.mean(documents, scale * hit[among], undefined, weights)


def _why_left_out(outcome: Outcome, weighted: bool) -> str | None:
    if weighted and outcome.added:  # It had no chance of being drawn.
        return "added"
    if outcome.final is None:
        return "waiting"
    if outcome.final.status is not Status.ANSWERED:
        return outcome.final.status.value
    return None if outcome.final.origin else "unresolved_origin"


def _findings(
    in_scope: Sequence[Placed], sample: int | None, weighted: bool, bootstrap: Bootstrap
) -> OriginFindings:
    reasons = [_why_left_out(p.entity.outcome, weighted) for p in in_scope]
    entities = [p for p, reason in zip(in_scope, reasons, strict=True) if not reason]
    finals = [p.entity.outcome.final for p in entities if p.entity.outcome.final]
    columns = _Columns(
        documents=np.array([p.item.document for p in entities], dtype=np.int64),
        weights=np.array([p.entity.weight if weighted else 1.0 for p in entities]),
        origin=np.array([final.origin for final in finals], dtype=str),
        usage=np.array([final.usage or "" for final in finals], dtype=str),
        match=np.array([p.entity.match or "" for p in entities], dtype=str),
        rule=np.array([p.entity.rule or "" for p in entities], dtype=str),
        bootstrap=bootstrap,
    )
    inside = np.isin(columns.origin, [origin for origin in Origin if origin.in_document])
    everything = np.ones_like(inside)
    # What the tagger missed is no part of NEHR.
    tagged = (columns.match != "") & np.array(
        [not p.entity.outcome.added for p in entities], dtype=bool
    )
    crossed = Counter(
        zip(columns.match[tagged].tolist(), columns.origin[tagged].tolist(), strict=True)
    )
    kinds = np.array([p.entity.kind or "" for p in entities], dtype=str)
    return OriginFindings(
        sample=sample,
        weighted=weighted,
        n=len(entities),
        inside=columns.share(inside, everything, _NO_ENTITY),
        outside=columns.share(~inside, everything, _NO_ENTITY),
        origins={origin: _shares(columns, origin, inside) for origin in Origin},
        matches={kind: {origin: crossed[kind, origin] for origin in Origin} for kind in MatchKind},
        signals=_signals(columns, tagged),
        rules=_rules(columns, tagged, inside),
        low_nehr_picks=len({p.item.id for p in entities if p.item.picked_for_low_nehr}),
        kinds={kind: _kind_shares(columns, kinds == kind, inside) for kind in EntityKind},
        scoring=count_scoring({p.item.id: p.item.scoring for p in entities}.values()),
        left_out={why: reasons.count(why) for why in _REASONS}
        | {"unresolved_usage": int((columns.usage == "").sum())},
    )


def _kind_shares(columns: _Columns, own: Mask, inside: Mask) -> KindShares:
    no_origin, no_usage = (f"No entity of this kind has a final {x}." for x in ("origin", "usage"))
    with_usage = own & (columns.usage != "")
    return KindShares(
        n=int(own.sum()),
        outside=columns.share(~inside, own, no_origin),
        hallucination=columns.share(columns.origin == Origin.HALLUCINATION, own, no_origin),
        incorrect=columns.share(columns.usage == Usage.INCORRECT, with_usage, no_usage),
    )


def _shares(columns: _Columns, origin: Origin, inside: Mask) -> OriginShares:
    own = columns.origin == origin
    side = "in" if origin.in_document else "outside"
    return OriginShares(
        n=int(own.sum()),
        of_all=columns.share(own, np.ones_like(own), _NO_ENTITY),
        of_side=columns.share(
            own, inside == origin.in_document, f"No entity is {side} the document."
        ),
        correct=columns.share(
            columns.usage == Usage.CORRECT,
            own & (columns.usage != ""),
            "No entity of this origin has a final usage.",
        ),
    )


def _signals(columns: _Columns, tagged: Mask) -> tuple[Signal, ...]:
    if not tagged.any():
        return ()
    documents, weights = columns.documents[tagged], columns.weights[tagged]
    signals = []
    for measure, matches in FLAGS.items():
        flagged = np.isin(columns.match[tagged], matches)
        for target, origins in TARGETS.items():
            actual = np.isin(columns.origin[tagged], origins)
            result = classify(documents, flagged, actual, columns.bootstrap, weights)
            signals.append(Signal(measure, target, result))
    return tuple(signals)


def _rules(columns: _Columns, tagged: Mask, inside: Mask) -> tuple[RuleResult, ...]:
    variations = tagged & (columns.origin == Origin.VARIATION)
    results = []
    for rule in sorted(set(columns.rule[tagged].tolist()) - {""}):
        fired = tagged & (columns.rule == rule)
        precision = columns.share(inside, fired, "It matched nothing.", scale=1)
        recall = columns.share(fired, variations, "No final origin is variation.", scale=1)
        results.append(RuleResult(rule, precision, recall))
    return tuple(results)
