"""The few figures that a reader wants first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from annotation.agreement.judged import Axis
from annotation.agreement.pooling import Basis
from annotation.agreement.report import Report
from annotation.labels import Origin
from annotation.reporting import caveats
from annotation.reporting.agreement_tables import Question, group_cells, kappa_cell, questions
from annotation.reporting.subsets import Entities, Summaries, side_name
from annotation.reporting.table import Cell
from annotation.wording import counted


@dataclass(frozen=True, slots=True)
class Headline:
    title: str
    cell: Cell
    unit: str
    sentence: str


def progress(report: Report) -> str:
    counts = report.counts
    if not counts.summaries:
        return "Nothing is up for annotation yet."
    return (
        f"{counts.finished:,} of {counted(counts.summaries, 'summary')} finished, "
        f"from {counted(counts.documents, 'document')}, "
        f"by {counted(len(counts.annotators), 'annotator')}."
    )


def headlines(report: Report) -> Iterator[Headline]:
    for axis, question in zip(Axis, questions(report.agreement), strict=True):
        if axis is not Axis.IN_DOCUMENT and question.agreement.alpha_estimate.n:
            yield _agreement(f"Agreement on {axis}", question, "entity")
    yield from _entity_findings(report)
    for found in report.summaries:
        if found.basis is Basis.TEXT and found.hallucinated.n:
            behind = Summaries(decided=True, side=side_name(True))
            sentence = f"Of {found.hallucinated.n:,} read whole. {report.binary_rule.statement}"
            cell = Cell.of(found.hallucinated, 1, behind)
            yield Headline("Hallucinated summaries", cell, "%", sentence)
        if found.basis is Basis.TEXT and found.label_agreement.alpha_estimate.n:
            question = Question("", found.label_agreement, Summaries())
            yield _agreement("Agreement on summaries", question, "summary")


def _agreement(title: str, question: Question, unit: str) -> Headline:
    pairs = [pair for pair in question.pairs if pair.n]
    units = counted(question.agreement.alpha_estimate.n, unit)
    if len(pairs) == 1:
        cell, name = kappa_cell(question, pairs[0]), "Cohen's kappa"
    else:
        cell, name = group_cells(question)[-1], "Krippendorff's alpha"
    sentence = cell.undefined or f"{name} on {units}: 1 is perfect, 0 is guessing."
    return Headline(title, cell, "", sentence)


def _entity_findings(report: Report) -> Iterator[Headline]:
    """Weighted where one balanced sample is the whole study, whose raw shares would mislead."""
    findings = report.origins[-1] if len(report.origins) == 2 else report.origins[0]
    if not findings.n:
        return
    how = ", weighted for the design" if findings.weighted else ""
    how = ", as sampled" if len(report.origins) > 2 else how
    found = Entities(origin=[Origin.HALLUCINATION], tagged=findings.weighted)
    yield Headline(
        "Hallucinated entities",
        Cell.of(findings.origins[Origin.HALLUCINATION].of_all, 1, found),
        "%",
        f"Of {counted(findings.n, 'entity')} with a final origin{how}.",
    )
    if findings.signals and findings.signals[0].result.recall.n:
        result = findings.signals[0].result
        sentence = f"The share of those hallucinations that the matcher flagged{how}."
        yield Headline(
            "Recall of NEHR",
            Cell.of(result.recall, 2, replace(found, tagged=True)),
            "",
            f"{sentence} {caveats.low_nehr(findings.low_nehr_picks)}".strip(),
        )
