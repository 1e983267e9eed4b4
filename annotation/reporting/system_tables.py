"""Tables 1 and 3: the selectors and imported systems, by the machine's measures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotation.agreement.report import Report
from annotation.agreement.systems import SystemScores
from annotation.reporting.subsets import SystemSummaries
from annotation.reporting.table import Cell, Row, Table
from annotation.wording import counted
from pipeline.selection import Selector

_ORACLES = (Selector.MAX_ROUGE, Selector.MIN_ROUGE)
_ROUGE = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
_NEHR = ("NEHR", "NEHR, exact", "%HallSum", "Entities per summary", "No entity")


def table1(report: Report) -> Table:
    return _table(
        "table1",
        "Table 1: the oracles",
        "The candidates closest to and farthest from the reference, which bound what any "
        "selector could do for ROUGE.",
        [system for system in report.systems if _is_oracle(system)],
        report.run,
        "The oracles need a run that generates summaries, on documents with a reference.",
    )


def table3(report: Report) -> Table:
    return _table(
        "table3",
        "Table 3: selectors and systems",
        "NEHR is the percentage of a summary's entities that have no match in its source, and "
        "%HallSum the percentage of summaries with such an entity: lower is better. Entities "
        "per summary shows a system that wins by naming less.",
        [system for system in report.systems if not _is_oracle(system)],
        report.run,
        "There are no summaries yet. Import some, or start a run.",
    )


def _is_oracle(system: SystemScores) -> bool:
    return not system.imported and system.name in _ORACLES


def _table(
    key: str,
    title: str,
    meaning: str,
    systems: Sequence[SystemScores],
    run: int | None,
    when_empty: str,
) -> Table:
    generated = [system.name for system in systems if not system.imported]
    with_rouge = any(system.rouge1.value is not None for system in systems)
    unscored = sum(system.unscored for system in systems)
    rows = [
        Row(
            [f"{s.name} (imported)" if s.imported and generated else s.name],
            _cells(s, None if s.imported else run, with_rouge),
        )
        for s in systems
        if s.n
    ]
    not_scored = f"Not scored yet: {counted(unscored, 'summary')}. Score them in a run."
    notes = [*_notes(systems, generated, run, with_rouge), not_scored if unscored else ""]
    columns = ["Summaries", *(_ROUGE if with_rouge else ()), *_NEHR]
    return Table(
        key,
        title,
        meaning,
        ["System"],
        columns,
        rows,
        notes,
        not_scored if unscored else when_empty,
    )


def _notes(
    systems: Sequence[SystemScores], generated: Sequence[str], run: int | None, with_rouge: bool
) -> Iterator[str]:
    if generated:
        yield f"The selectors' picks are from run {run}."
    yield 'Summaries with no entity are left out of NEHR, and counted under "No entity".'
    yield '"NEHR, exact" accepts no variations.'
    if not with_rouge:
        yield "There is no ROUGE, since these documents have no reference."
    elif any(system.rouge1.n < system.n for system in systems):
        yield "ROUGE leaves out documents with no reference."
    if Selector.MIN_NEHR in generated:
        yield "min-nehr is scored by the measure that it minimises: only labels can show a gain."
    if len({system.documents for system in systems if system.n}) > 1:
        yield "The rows cover different numbers of documents, so they are not strictly comparable."


def _cells(system: SystemScores, run: int | None, with_rouge: bool) -> list[Cell]:
    own = SystemSummaries(system.name, run)
    rouge = (system.rouge1, system.rouge2, system.rouge_l) if with_rouge else ()
    return [
        Cell(system.n, behind=own),
        *(Cell.of(estimate, 2, own) for estimate in rouge),
        Cell.of(system.nehr, 2, replace(own, only="outside")),
        Cell.of(system.nehr_exact, 2, replace(own, only="inexact")),
        Cell.of(system.hallucinated_summaries, 2, replace(own, only="outside")),
        Cell.of(system.entities_per_summary, 2, own),
        Cell(system.without_entities, behind=replace(own, only="empty")),
    ]
