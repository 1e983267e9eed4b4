"""Tables 1 and 3: the selectors and imported systems, by the machine's measures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotation.agreement.judged import EntityKind
from annotation.agreement.report import Report
from annotation.agreement.systems import SystemScores
from annotation.reporting import caveats
from annotation.reporting.subsets import SystemSummaries
from annotation.reporting.table import Cell, Row, Table
from annotation.wording import counted, listed, on_sources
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
        report,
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
        report,
        "There are no summaries yet. Import some, or start a run.",
    )


def kinds_table(report: Report) -> Table:
    """Table 3's rows, with names and quantities apart."""
    systems = [system for system in report.systems if system.n and not _is_oracle(system)]
    rows = []
    for system in systems:
        cells = []
        for kind, scores in system.kinds.items():
            own = _summaries_of(system, report.run)
            flagged = replace(own, only=kind)
            cells += [
                Cell(scores.entities, behind=own),
                Cell.of(scores.nehr, 2, flagged),
                Cell.of(scores.hallucinated_summaries, 2, flagged),
            ]
        rows.append(Row([_row_name(system, systems)], cells))
    has_types = any(scores.entities for system in systems for scores in system.kinds.values())
    return Table(
        "names-and-quantities",
        "Names and quantities apart",
        "Quantities are numbers, amounts, dates and times; names are all other entities, a "
        "study's own terms among them. NEHR leaves out summaries with no entity of that kind.",
        ["System"],
        [c for kind in EntityKind for c in (kind.title(), f"NEHR, {kind}", f"%HallSum, {kind}")],
        rows if has_types else [],
        [caveats.untyped(sum(s.untyped_entities for s in systems)), *_scoring_notes(systems)],
    )


def _summaries_of(system: SystemScores, run: int | None) -> SystemSummaries:
    return SystemSummaries(system.name, None if system.imported else run)


def _row_name(system: SystemScores, systems: Sequence[SystemScores]) -> str:
    among_selectors = system.imported and not all(other.imported for other in systems)
    return f"{system.name} (imported)" if among_selectors else system.name


def _is_oracle(system: SystemScores) -> bool:
    return not system.imported and system.name in _ORACLES


def _table(
    key: str,
    title: str,
    meaning: str,
    systems: Sequence[SystemScores],
    report: Report,
    when_empty: str,
) -> Table:
    generated = [system.name for system in systems if not system.imported]
    with_rouge = any(system.rouge1.value is not None for system in systems)
    unscored = sum(system.unscored for system in systems)
    with_support = any(system.support.n for system in systems)
    rows = [
        Row([_row_name(s, systems)], _cells(s, report.run, with_rouge, with_support))
        for s in systems
        if s.n
    ]
    not_scored = f"Not scored yet: {counted(unscored, 'summary')}. Score them in a run."
    notes = [
        *_scoring_notes(systems),
        _ranking(systems),
        *_notes(systems, generated, report, with_rouge),
        *(_support_notes(systems, generated) if with_support else ()),
        not_scored if unscored else "",
    ]
    columns = ["Summaries", *(_ROUGE if with_rouge else ()), *_NEHR]
    columns += ["Support"] if with_support else []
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
    systems: Sequence[SystemScores], generated: Sequence[str], report: Report, with_rouge: bool
) -> Iterator[str]:
    if generated:
        yield f"The selectors' picks are from run {report.run}."
    if generated and report.short_sources:
        yield on_sources("short", report.short_sources)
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


def _ranking(systems: Sequence[SystemScores]) -> str:
    """The rows keep a fixed order, for programs and for comparing two reports."""
    imported = [system for system in systems if system.imported and system.nehr.n]
    if len(imported) < 3:
        return ""
    names = ", ".join(system.name for system in sorted(imported, key=lambda s: s.nehr.value or 0))
    return f"The imported systems by NEHR, lowest first: {names}. Small gaps may be chance."


def _support_notes(systems: Sequence[SystemScores], generated: Sequence[str]) -> Iterator[str]:
    yield "Support, from 0 to 1, is how well a source bears out its summary: higher is better."
    if any(0 < system.support.n < system.n for system in systems):
        yield "Support leaves out the summaries that no run scored for it."
    if Selector.SUPPORT in generated:
        yield "The selector called support, too, is scored by the measures that it picks by."


def _scoring_notes(systems: Sequence[SystemScores]) -> Iterator[str]:
    versions = sum((Counter(s.scoring.rules_versions) for s in systems), Counter[str]())
    yield caveats.mixed_rules(versions)
    for notice in sorted({notice for system in systems for notice in system.scoring.notices}):
        counts = [(s, n) for s in systems if (n := s.scoring.notices.get(notice))]
        names = listed(_row_name(system, systems) for system, _ in counts)
        whose = f" of {names}" if len(counts) < len(systems) else ""
        yield f"{counted(sum(n for _, n in counts), 'summary')}{whose}: {notice}"


def _cells(
    system: SystemScores, run: int | None, with_rouge: bool, with_support: bool
) -> list[Cell]:
    own = _summaries_of(system, run)
    rouge = (system.rouge1, system.rouge2, system.rouge_l) if with_rouge else ()
    return [
        Cell(system.n, behind=own),
        *(Cell.of(estimate, 2, own) for estimate in rouge),
        Cell.of(system.nehr, 2, replace(own, only="outside")),
        Cell.of(system.nehr_exact, 2, replace(own, only="inexact")),
        Cell.of(system.hallucinated_summaries, 2, replace(own, only="outside")),
        Cell.of(system.entities_per_summary, 2, own),
        Cell(system.without_entities, behind=replace(own, only="empty")),
        *([Cell.of(system.support, 2, own)] if with_support else []),
    ]
