"""Tables of final origins: Table 2, and the machine's match against them."""

from collections.abc import Iterator
from dataclasses import replace

from annotation.agreement.origins import FLAGS, TARGETS, OriginFindings
from annotation.agreement.report import Report
from annotation.records.labels import Origin, Usage
from annotation.reporting import caveats
from annotation.reporting.subsets import Entities
from annotation.reporting.table import Cell, Row, Table
from pipeline.entities import MatchKind

_MEASURES = {"nehr": "NEHR: no match", "nehr_exact": "NEHR, exact: no exact match"}
_TARGETS = {"hallucination": "hallucination", "outside": "outside the document"}
_LEFT_OUT = {
    "waiting": "waiting for labels",
    "unresolved_origin": "with an unresolved origin",
    "unresolved_usage": "with an unresolved usage (from % correct only)",
    "not_entity": "judged not to be entities",
    "unsure": "with a verdict of unsure",
    "added": "that annotators added, which the draw could not reach",
}


def _in_scope(table: Table, report: Report, findings: OriginFindings) -> Table:
    """Names a table after the entities that it covers, and says what they stand for."""
    counts, sample = report.counts, findings.sample
    key, title = table.key, table.title
    notes = [caveats.simulated(counts), *table.notes]
    if findings.weighted:
        key, title = f"{key}-weighted-{sample}", f"{title}, draw {sample} weighted"
        notes.append(
            "Each entity is weighted by the inverse of its chance of being drawn, so these are "
            "estimates for all the summaries that the draw could reach. Counts are as sampled. "
            "Any later balanced draw from the same summaries is part of it."
        )
    elif sample:
        key, title = f"{key}-draw-{sample}", f"{title}, draw {sample} as sampled"
        notes.append(caveats.oversampled(counts))
    else:
        notes += [caveats.oversampled(counts), caveats.hard_cases(counts)]
    when_empty = "" if sample else table.when_empty
    return replace(table, key=key, title=title, notes=notes, when_empty=when_empty)


def table2(report: Report, findings: OriginFindings) -> Table:
    scope = Entities(sample=findings.sample, tagged=findings.weighted)
    shares = findings.origins
    own = {origin: replace(scope, origin=[origin]) for origin in Origin}
    rows = []
    for inside, side, share in (
        (True, "In the document", findings.inside),
        (False, "Outside", findings.outside),
    ):
        origins = [origin for origin in Origin if origin.in_document is inside]
        both = replace(scope, origin=origins)
        n = sum(shares[origin].n for origin in origins)
        rows.append(
            Row([side, "all"], [Cell(n, behind=both), Cell.of(share, 1, both), *[Cell()] * 2])
        )
        for origin in origins:
            correct = Cell.of(shares[origin].correct, 1, replace(own[origin], usage=list(Usage)))
            cells = [
                Cell(shares[origin].n, behind=own[origin]),
                Cell.of(shares[origin].of_all, 1, own[origin]),
                Cell.of(shares[origin].of_side, 1, own[origin]),
                Cell() if origin is Origin.HALLUCINATION else correct,
            ]
            rows.append(Row([side, origin], cells))
    table = Table(
        "table2",
        "Table 2: origin and usage of entities",
        "Where entities come from by their final labels, and how often each kind is used "
        "correctly. A hallucination never is.",
        ["Side", "Origin"],
        ["Entities", "% of all", "% of its side", "% correct"],
        rows if findings.n else [],
        [_left_out(findings)],
        "No entity has a final origin yet. It gets one from a majority, once all its annotators "
        "have answered, or from a verdict.",
    )
    return _in_scope(table, report, findings)


def kinds_table(report: Report, findings: OriginFindings) -> Table:
    rows = []
    for kind, shares in findings.kinds.items():
        own = Entities(
            sample=findings.sample, tagged=findings.weighted, kind=kind, origin=list(Origin)
        )
        cells = [
            Cell(shares.n, behind=own),
            Cell.of(shares.outside, 1, replace(own, origin=TARGETS["outside"])),
            Cell.of(shares.hallucination, 1, replace(own, origin=TARGETS["hallucination"])),
            Cell.of(shares.incorrect, 1, replace(own, usage=[Usage.INCORRECT])),
        ]
        rows.append(Row([kind], cells))
    typed = sum(shares.n for shares in findings.kinds.values())
    table = Table(
        "labels-by-kind",
        "Final labels of names and quantities",
        "How often annotators found each kind outside the document, a hallucination, or used "
        "incorrectly. Hallucinations count in all three.",
        ["Kind"],
        ["Entities", "% outside", "% hallucination", "% incorrect"],
        rows if typed else [],
        [caveats.untyped(findings.n - typed)],
        detail=True,
    )
    return _in_scope(table, report, findings)


def _left_out(findings: OriginFindings) -> str:
    counts = findings.left_out
    listed = "; ".join(
        f"{counts[why]:,} {words}" for why, words in _LEFT_OUT.items() if counts[why]
    )
    scope = "this draw" if findings.sample else "the study"
    return f"Entities of {scope} that are left out: {listed}." if listed else ""


def machine_tables(report: Report) -> Iterator[Table]:
    for findings in report.origins:
        scope = Entities(
            sample=findings.sample, tagged=True, origin=list(Origin), match=list(MatchKind)
        )
        tables = [_signals(findings, scope), _rules(findings, scope)]
        if not findings.weighted:
            tables.insert(0, _matches(findings, scope))
        for table in tables:
            picks = findings.low_nehr_picks if table.key == "signal" else 0
            notes = [
                caveats.preselected(report.counts),
                caveats.low_nehr(picks),
                *caveats.scoring(findings.scoring),
            ]
            noted = replace(table, notes=notes)
            yield replace(
                _in_scope(noted, report, findings),
                detail=bool(findings.sample) or len(table.rows) > 6,
            )


def _matches(findings: OriginFindings, scope: Entities) -> Table:
    rows = [
        Row(
            [match],
            [Cell(n, behind=replace(scope, match=[match], origin=[o])) for o, n in counts.items()],
        )
        for match, counts in findings.matches.items()
    ]
    return Table(
        "matches",
        "The machine's match against the origin",
        "Rows are what the matcher found in the source, columns the origin that annotators settled "
        'on. A hallucination outside the row "none" is one that NEHR missed.',
        ["Match"],
        list(Origin),
        rows if findings.signals else [],
        when_empty="This needs scored summaries whose entities have final labels.",
    )


def _signals(findings: OriginFindings, scope: Entities) -> Table:
    rows = []
    for signal in findings.signals:
        result = signal.result
        flagged = replace(scope, match=FLAGS[signal.measure])
        actual = replace(scope, origin=TARGETS[signal.target])
        cells = [
            Cell(result.precision.n, behind=flagged),
            Cell(result.recall.n, behind=actual),
            Cell.of(result.precision, 2, flagged),
            Cell.of(result.recall, 2, actual),
            Cell.of(result.f1, 2, scope),
        ]
        rows.append(Row([_MEASURES[signal.measure], _TARGETS[signal.target]], cells))
    return Table(
        "signal",
        "NEHR as a signal",
        "Precision is the share of flagged entities that annotators confirm; recall is the "
        "share of what they found that was flagged.",
        ["Flag", "As a sign of"],
        ["Flagged", "Found", "Precision", "Recall", "F1"],
        rows,
    )


def _rules(findings: OriginFindings, scope: Entities) -> Table:
    rows = []
    for result in findings.rules:
        matched = replace(scope, rule=result.rule)
        cells = [
            Cell(result.precision.n, behind=matched),
            Cell.of(result.precision, 2, matched),
            Cell.of(result.recall, 2, replace(matched, origin=[Origin.VARIATION])),
        ]
        rows.append(Row([result.rule], cells))
    return Table(
        "rules",
        "Variation rules",
        "Precision is the share of a rule's matches that annotators find in the document; "
        "recall is the share of all that they call a variation which this rule matched.",
        ["Rule"],
        ["Matched", "Precision", "Recall"],
        rows,
    )
