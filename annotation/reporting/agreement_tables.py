"""Tables of agreement, for entities and for summaries alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from annotation.agreement.axes import MOST_PAIRS_IN_BREAKDOWNS, ByAxis
from annotation.agreement.judged import Axis
from annotation.agreement.raters import Agreement, PairAgreement
from annotation.agreement.report import Report
from annotation.reporting import caveats
from annotation.reporting.subsets import Entities, Summaries
from annotation.reporting.table import Cell, Row, Table, short_name
from annotation.wording import counted
from pipeline.entities import MatchKind

AXIS_TITLES = {Axis.ORIGIN: "Origin", Axis.IN_DOCUMENT: "In document", Axis.USAGE: "Usage"}
KAPPA_MEANING = (
    "Cohen's kappa is agreement beyond chance: 1 is perfect, 0 is guessing. Where one class "
    "prevails it can be near 0 at 90% observed agreement; a high AC1 beside it shows that."
)
GROUP_MEANING = (
    "Agreement beyond chance among all annotators at once. Fleiss' kappa takes what has the "
    "commonest number of labels; Krippendorff's alpha takes all that has at least two."
)

_UNMATCHED = Entities(match=(MatchKind.VARIATION, MatchKind.NONE))


@dataclass(frozen=True, slots=True)
class Question:
    """An agreement, with its name and the units that it is about."""

    title: str
    agreement: Agreement
    units: Entities | Summaries

    @property
    def pairs(self) -> Sequence[PairAgreement]:
        """In a large team most pairs never meet, and listing them would bury the rest."""
        pairs = self.agreement.pairs
        return pairs if len(pairs) <= MOST_PAIRS_IN_BREAKDOWNS else [p for p in pairs if p.n]

    def of_pair(self, pair: PairAgreement, *said: str) -> Entities | Summaries:
        return replace(self.units, annotator=pair.annotators, said=said)


def questions(by_axis: ByAxis, units: Entities | None = None) -> list[Question]:
    return [
        Question(AXIS_TITLES[axis], by_axis[axis], replace(units or Entities(), axis=axis))
        for axis in Axis
    ]


def pair_name(annotators: tuple[str, str]) -> str:
    return " / ".join(map(short_name, annotators))


def kappa_cell(question: Question, pair: PairAgreement) -> Cell:
    behind = question.of_pair(pair)
    return Cell(
        pair.kappa, 2, pair.interval, pair.undefined, pair.warning, pair.dropped_draws, behind
    )


def pair_table(
    key: str, title: str, meaning: str, asked: Sequence[Question], notes: Sequence[str]
) -> Table:
    rows = [
        Row([question.title, pair_name(pair.annotators)], _pair_cells(question, pair))
        for question in asked
        for pair in question.pairs
    ]
    hidden = len(asked[0].agreement.pairs) - len(asked[0].pairs)
    apart = f"Not listed: {counted(hidden, 'pair')} with nothing in common." if hidden else ""
    columns = ["n", "Documents", "Observed", "Kappa", "AC1"]
    return Table(key, title, meaning, ["Axis", "Annotators"], columns, rows, [*notes, apart])


def _pair_cells(question: Question, pair: PairAgreement) -> list[Cell]:
    kappa = kappa_cell(question, pair)
    beside = replace(kappa, undefined=None if pair.n else pair.undefined, dropped_draws=0)
    return [
        Cell(pair.n, behind=kappa.behind),
        Cell(pair.documents, behind=kappa.behind),
        replace(beside, value=pair.observed, interval=pair.observed_interval),
        kappa,
        replace(beside, value=pair.ac1, interval=pair.ac1_interval),
    ]


def group_table(key: str, title: str, asked: Sequence[Question], notes: Sequence[str]) -> Table:
    rows = [Row([q.title], group_cells(q)) for q in asked if q.agreement.alpha_estimate.n]
    first = asked[0].agreement  # A label answers every axis, so all have the same numbers.
    columns = [f"n with {first.raters} labels", "Fleiss' kappa", "n with 2 or more", "Alpha"]
    unit = "entity" if isinstance(asked[0].units, Entities) else "summary"
    left_out = (
        f"Fleiss' kappa leaves out {counted(first.fleiss_left_out, unit)} with another number of "
        f"labels than {first.raters}. Alpha includes those."
    )
    notes = [*notes, left_out if first.fleiss_left_out else ""]
    return Table(key, title, GROUP_MEANING, ["Axis"], columns, rows, notes)


def group_cells(question: Question) -> list[Cell]:
    fleiss, alpha = question.agreement.fleiss_estimate, question.agreement.alpha_estimate
    full = replace(question.units, raters=question.agreement.raters, exactly=True)
    several = replace(question.units, raters=2)
    return [
        Cell(fleiss.n, behind=full),
        Cell.of(fleiss, 2, full),
        Cell(alpha.n, behind=several),
        Cell.of(alpha, 2, several),
    ]


def confusion_table(key: str, question: Question, notes: Sequence[str]) -> Table:
    classes = question.agreement.classes
    rows = [
        Row(
            [pair_name(pair.annotators), first],
            [
                Cell(count, behind=question.of_pair(pair, first, second))
                for second, count in zip(classes, counts, strict=True)
            ],
        )
        for pair in question.pairs
        if pair.n
        for first, counts in zip(classes, pair.confusion, strict=True)
    ]
    return Table(
        key,
        f"Confusion matrices: {question.title.lower()}",
        "Rows are the first annotator's answers and columns the second's. Counts off the "
        "diagonal are disagreements.",
        ["Annotators", "First said"],
        classes,
        rows,
        notes,
        detail=True,
    )


def entity_pairs(report: Report) -> Table:
    counts, asked = report.counts, questions(report.agreement)
    notes = [
        caveats.simulated(counts),
        caveats.preselected(counts),
        caveats.left_out_of_agreement(counts),
    ]
    table = pair_table("agreement", "Agreement of each pair", KAPPA_MEANING, asked, notes)
    reason = asked[0].agreement.undefined
    advice = "It is computed once two annotators have finished the same summary."
    return replace(table, when_empty=f"Agreement on entities is undefined. {reason} {advice}")


def entity_group(report: Report) -> Table:
    notes = [caveats.simulated(report.counts), caveats.preselected(report.counts)]
    asked = questions(report.agreement)
    return group_table("agreement-group", "Agreement of all annotators", asked, notes)


def entity_details(report: Report) -> Iterator[Table]:
    simulated = caveats.simulated(report.counts)
    notes = [simulated, caveats.preselected(report.counts)]
    unmatched = questions(report.agreement_unmatched, _UNMATCHED)
    meaning = (
        "Exact matches are easy and inflate agreement on origin. These are the entities for "
        "which the machine found only a variation, or nothing."
    )
    tables = [
        pair_table("unmatched", "Unmatched entities: each pair", meaning, unmatched, [simulated]),
        group_table(
            "unmatched-group", "Unmatched entities: all annotators", unmatched, [simulated]
        ),
        *_breakdown(
            "type",
            {t: questions(a, Entities(type=t)) for t, a in report.agreement_by_type.items()},
            notes,
        ),
        *_breakdown(
            "system",
            {s: questions(a, Entities(system=[s])) for s, a in report.agreement_by_system.items()},
            notes,
        ),
    ]
    yield from (replace(table, detail=True) for table in tables)
    for axis, question in zip(Axis, questions(report.agreement), strict=True):
        yield confusion_table(confusion_key(axis), question, notes)


def confusion_key(axis: Axis) -> str:
    return f"confusion-{axis.replace('_', '-')}"


def _breakdown(
    by: str, groups: Mapping[str, Sequence[Question]], notes: Sequence[str]
) -> Iterator[Table]:
    rows = []
    for name, asked in groups.items():
        for index, pair in enumerate(asked[0].pairs):
            kappas = [kappa_cell(question, question.pairs[index]) for question in asked]
            n = Cell(pair.n, behind=kappas[0].behind)
            rows.append(Row([name, pair_name(pair.annotators)], [n, *kappas]))
        if asked[0].agreement.alpha_estimate.n:
            alphas = [group_cells(question)[-1] for question in asked]
            rows.append(Row([name, "all (alpha)"], [group_cells(asked[0])[-2], *alphas]))
    yield Table(
        f"agreement-by-{by}",
        f"Agreement by {by}",
        f"Cohen's kappa of each pair, and Krippendorff's alpha of all annotators, within each "
        f"{by}. A low row shows where the guidelines need an example.",
        [by.capitalize(), "Annotators"],
        ["n", *AXIS_TITLES.values()],
        rows,
        notes,
    )
