"""Table 4: the well-used entities of each system, and the differences between systems."""

from collections.abc import Iterator

from annotation.agreement.report import Report
from annotation.agreement.usage import UsageColumn, UsageFindings
from annotation.reporting import caveats
from annotation.reporting.subsets import FINAL, Entities
from annotation.reporting.table import Cell, Row, Table
from annotation.wording import counted


def table4(report: Report) -> Table:
    usage = report.usage
    rows = [
        Row(
            [system],
            [
                Cell(usage.summaries[system], behind=Entities(system=[system], judge=FINAL)),
                Cell(usage.without_entities[system]),
                *(Cell.of(c.systems[system], 2, _judged(c, system)) for c in usage.columns),
            ],
        )
        for system in usage.summaries
    ]
    return Table(
        "table4",
        "Table 4: well-used entities",
        "The percentage of a summary's entities that are used correctly, averaged over the "
        "summaries that have any: higher is better.",
        ["System"],
        ["Summaries", "No entity", *map(_judge, usage.columns)],
        rows if len(usage.columns) > 1 or any(usage.summaries.values()) else [],
        ["Figures are percentages, apart from the counts of summaries.", *_usage_notes(report)],
        "This needs summaries of which every entity is labelled. To compare systems, put up a "
        "paired sample.",
    )


def table4_differences(report: Report) -> Table:
    rows = [
        Row(
            [f"{found.systems[1]} − {found.systems[0]}", _judge(column)],
            [
                Cell(found.difference.documents, behind=_judged(column, *found.systems)),
                Cell.of(found.difference, 2, _judged(column, *found.systems)),
            ],
        )
        for column in report.usage.columns
        for found in column.differences
    ]
    return Table(
        "table4-differences",
        "Table 4: paired differences",
        "One system's percentage less the other's, on the documents where both name an entity. "
        "If the interval holds 0, this study doesn't show that either is better.",
        ["Systems", "Labels"],
        ["Documents", "Difference"],
        sorted(rows, key=lambda row: row.labels[0]),
        _usage_notes(report),
        detail=len(report.usage.summaries) > 2,
    )


def _judge(column: UsageColumn) -> str:
    return column.annotator or "Adjudicated"


def _judged(column: UsageColumn, *systems: str) -> Entities:
    return Entities(system=systems, judge=column.annotator or FINAL)


def _usage_notes(report: Report) -> list[str]:
    return [
        caveats.simulated(report.counts),
        *_usage_remarks(report.usage),
        caveats.hard_cases(report.counts),
    ]


def _usage_remarks(usage: UsageFindings) -> Iterator[str]:
    yield (
        "An annotator's figures are from their independent answers, without those of "
        '"unsure" and "not an entity". '
        '"Adjudicated" is from final labels: the verdict, or else the majority.'
    )
    yield (
        f"It rests on {counted(usage.by_verdict, 'verdict')} and "
        f"{counted(usage.by_majority, 'majority label')}, and leaves out "
        f"{counted(usage.unresolved - usage.unsure, 'entity')} whose usage is unresolved"
        f"{f' and {usage.unsure:,} with a verdict of unsure' if usage.unsure else ''}."
    )
    if usage.not_entity:
        yield (
            f"Left out of every column, an annotator's too: {counted(usage.not_entity, 'span')} "
            'whose final label is "not an entity".'
        )
    if usage.shared:
        shared = counted(usage.shared, "summary")
        yield f"Counted for each of several systems, which gave the same text: {shared}."
    if usage.partly_labelled:
        partly = counted(usage.partly_labelled, "summary")
        yield f"Left out: {partly} of which only some entities were asked about."
