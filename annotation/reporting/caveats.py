"""What a figure rests on, said beside it. Each is empty where it doesn't apply."""

from collections.abc import Iterator, Mapping

from annotation.agreement.counts import Counts
from annotation.agreement.judged import BALANCED, HARD
from annotation.agreement.scoring import UNKNOWN_RULES, ScoringCounts
from annotation.agreement.summary_labels import SummaryFindings
from annotation.wording import counted, listed, on_summaries


def simulated(counts: Counts) -> str:
    names = [name for name, annotator in counts.annotators.items() if annotator.simulated]
    return f"Includes simulated labels, which no person gave: {', '.join(names)}." if names else ""


def preselected(counts: Counts) -> str:
    labels = sum(annotator.preselected for annotator in counts.annotators.values())
    if not labels:
        return ""
    return (
        f'"Exact" was preselected in {counted(labels, "label")}, which raises agreement on '
        "origin, and between the origin and the match. Nothing is preselected for unmatched "
        "entities, nor for usage."
    )


def left_out_of_agreement(counts: Counts) -> str:
    unsure = sum(annotator.unsure for annotator in counts.annotators.values())
    not_entity = sum(annotator.not_entity for annotator in counts.annotators.values())
    answers = [
        f'{counted(n, "answer")} of "{name}"'
        for name, n in (("unsure", unsure), ("not an entity", not_entity))
        if n
    ]
    return f"Left out: {listed(answers)}." if answers else ""


def oversampled(counts: Counts) -> str:
    if BALANCED not in counts.designs:
        return ""
    return (
        "The balanced design oversamples unmatched entities, so these figures describe the "
        "sample. The weighted tables correct for that."
    )


def hard_cases(counts: Counts) -> str:
    if not (summaries := counts.designs.get(HARD)):
        return ""
    return (
        f"Includes {counted(summaries, 'summary')} chosen because detectors "
        "disagree on them, which are harder than ordinary ones."
    )


def low_nehr(picks: int) -> str:
    if not picks:
        return ""
    return (
        f"Includes {counted(picks, 'summary')} chosen for low NEHR (by min-nehr or "
        "min-nehr-exact), which lowers the recall of NEHR."
    )


def untyped(entities: int) -> str:
    return f"Left out: {counted(entities, 'entity')} with no type." if entities else ""


def scoring(counts: ScoringCounts) -> Iterator[str]:
    yield mixed_rules(counts.rules_versions)
    yield from (on_summaries(notice, count) for notice, count in counts.notices.items())


def mixed_rules(versions: Mapping[str, int]) -> str:
    if len(versions) < 2:
        return ""
    parts = (f"{counted(n, 'summary')} under {rules_name(v)}" for v, n in sorted(versions.items()))
    return (
        f"This table mixes versions of the rules that find and match entities: {listed(parts)}. "
        "Their matches are not strictly comparable."
    )


def rules_name(version: str) -> str:
    return (
        "rules that their file doesn't name" if version == UNKNOWN_RULES else f"version {version}"
    )


def assumed_readers(findings: SummaryFindings) -> str:
    if not findings.readers_assumed:
        return ""
    return (
        "FaithBench's files don't say who read a summary without marking it. For "
        f"{counted(findings.readers_assumed, 'summary')}, everyone who marked "
        "anything in the batch is taken as a reader."
    )
