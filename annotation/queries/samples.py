"""What a draw would do, and what past draws did."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.agreement.detectors import Detector, study_detectors
from annotation.errors import NotFound
from annotation.models import (
    Assignment,
    Change,
    Item,
    Job,
    Label,
    Mark,
    Response,
    Role,
    Run,
    Sample,
    Selection,
    Study,
    Verdict,
)
from annotation.queries.consistency import consistent_read
from annotation.queries.panel import count_of
from annotation.queries.reporting.system_scores import imported_summaries, reported_run
from annotation.queries.sample_pool import (
    pool_items,
    pool_rows,
    pool_summaries,
    with_pending_matches,
)
from annotation.queries.workbench.changes import latest
from annotation.sampling.draw import draw
from annotation.sampling.plan import Design, Plan
from annotation.sampling.pool import StoredSummary, gather
from annotation.sampling.preview import Preview
from annotation.wording import UNNAMED, listed
from pipeline.errors import NehrError
from pipeline.selection import Selector

_USUAL_SELECTORS = {
    Design.BALANCED: [Selector.MAX_ROUGE],
    Design.PAIRED: [Selector.BEAM, Selector.MIN_NEHR],
}
_WHAT_SELECTORS_NEED: dict[str, str] = {
    Selector.ENTAILMENT: " It needs a run with --entailment.",
    Selector.SUPPORT: " It needs a run with --support.",
    Selector.MAX_ROUGE: " It needs documents with a reference.",
    Selector.MIN_ROUGE: " It needs documents with a reference.",
}


@dataclass(frozen=True, slots=True)
class Offer:
    """What a study has to draw from."""

    run: Run | None
    selectors: list[str]
    systems: list[str]


def offer_of(study: Study, run_number: int | None = None) -> Offer:
    run = reported_run(study, run_number)
    picks = Selection.objects.filter(summary__in=pool_rows(study, run))
    picked = set(picks.values_list("selector", flat=True).distinct())
    systems = imported_summaries(study).values_list("system", flat=True).distinct()
    return Offer(run, [name.value for name in Selector if name in picked], sorted(systems))


def named_detectors(study: Study, names: Iterable[str]) -> tuple[Detector, ...]:
    known = {detector.name: detector for detector in study_detectors(study.detectors)}
    try:
        return tuple(known[name] for name in names)
    except KeyError as error:
        raise NehrError(
            f'There is no detector "{error.args[0]}". There are: {", ".join(known)}. '
            "Another score that came with the summaries needs a direction and a threshold."
        ) from None


def preview_sample(study: Study, plan: Plan) -> Preview:
    with consistent_read():
        offer = offer_of(study, plan.run)
        filled = _fill_in(study, plan, offer)
        summaries = _summaries(study, offer.run, filled)
        filled = replace(filled, detectors=_voters(filled, summaries, named=bool(plan.detectors)))
        entries = gather(summaries, pool_items(study), filled)
        jobs = Job.objects.filter(run=offer.run, state__in=[Job.State.QUEUED, Job.State.RUNNING])
        return Preview(
            study=study.slug,
            plan=filled,
            draw=draw(entries, filled),
            defaulted=not plan.names,
            repeats=_same_draw(study, filled),
            unfinished_jobs=jobs.count() if filled.selectors else 0,
            annotators_joined=study.memberships.filter(role=Role.ANNOTATOR).count(),
            has_crowd_link=any(crowd.is_open for crowd in study.crowds.all()),
        )


def recorded_plan(plan: Plan) -> dict[str, Any]:
    """What a sample's parameters say of the request."""
    detectors = list(map(asdict, plan.detectors))
    return {"systems": plan.names, "n": plan.n, **({"detectors": detectors} if detectors else {})}


def begun() -> Q:
    """A filter on items: someone's work stands on it. An answer that was undone is none."""
    item, summary = OuterRef("pk"), OuterRef("summary")
    finished = [Assignment.State.DONE, Assignment.State.EXCLUDED]
    work: list[QuerySet[Any]] = [
        Assignment.objects.filter(item=item, state__in=finished),
        Label.objects.filter(assignment__item=item),
        Response.objects.filter(assignment__item=item),
        Verdict.objects.filter(entity__summary=summary),
        latest(Change.objects.filter(summary=summary, draft__isnull=False)),
        # Marks that came with a file need no item, and stay when it goes.
        Mark.objects.filter(summary=summary, key__isnull=False),
    ]
    return Q(*map(Exists, work), _connector=Q.OR)


def past_samples(study: Study) -> QuerySet[Sample]:
    """The latest first, with `item_count`, `finished_count`, `worked_on` and `has_untouched`."""
    items = Item.objects.filter(sample=OuterRef("pk"))
    return (
        study.samples.select_related("run")
        .annotate(
            item_count=count_of(items),
            finished_count=count_of(items.filter(finished=True)),
            worked_on=Exists(Item.with_hidden.filter(begun(), sample=OuterRef("pk"))),
            has_untouched=Exists(items.filter(~begun())),
        )
        .order_by("-number")
    )


def numbered_sample(study: Study, number: int) -> Sample:
    if sample := past_samples(study).filter(number=number).first():
        return sample
    raise NotFound(f'The study "{study.slug}" has no draw {number}.')


def _fill_in(study: Study, plan: Plan, offer: Offer) -> Plan:
    if not offer.selectors and not offer.systems:
        raise NehrError(
            f'The study "{study.slug}" has no summaries yet. Generate some with '
            f"`nehr run {study.slug}` or on the Runs page, or import a file that has them."
        )
    selectors, systems = _named(plan, offer) if plan.names else _usual(plan.design, offer)
    detectors = plan.detectors or study_detectors(study.detectors)
    filled = replace(
        plan,
        selectors=tuple(sorted(set(selectors))),
        systems=tuple(sorted(set(systems))),
        run=offer.run.number if offer.run else None,
        detectors=detectors if plan.design is Design.HARD else (),
    )
    if plan.design is Design.PAIRED and len(filled.names) < 2:
        raise NehrError(
            "A paired comparison needs two selectors or systems, or more. "
            f"This study has {listed([*offer.selectors, *offer.systems])}."
        )
    return filled


def _named(plan: Plan, offer: Offer) -> tuple[Sequence[str], Sequence[str]]:
    systems = ["" if name == UNNAMED and "" in offer.systems else name for name in plan.systems]
    for name in plan.selectors:
        if name not in offer.selectors:
            where = f"Run {offer.run.number}" if offer.run else "This study"
            others = f"It has {listed(offer.selectors)}." if offer.selectors else "Start a run."
            need = _WHAT_SELECTORS_NEED.get(name, "")
            raise NehrError(f'{where} has no picks of the selector "{name}".{need} {others}')
    for name in systems:
        if name not in offer.systems:
            others = f"There are: {listed(offer.systems)}." if offer.systems else "None was."
            hint = " That is a selector's name." if name in offer.selectors else ""
            raise NehrError(f'No summary of a system "{name}" was imported.{hint} {others}')
    return plan.selectors, systems


def _usual(design: Design, offer: Offer) -> tuple[Sequence[str], Sequence[str]]:
    """The paper's selectors for its two designs, else its method; and the imported systems."""
    for selectors in (_USUAL_SELECTORS.get(design, []), [Selector.MIN_NEHR]):
        if selectors and set(selectors) <= set(offer.selectors):
            # More systems would leave a comparison only the documents that all of them share.
            return list(map(str, selectors)), [] if len(selectors) > 1 else offer.systems
    return ([], offer.systems) if offer.systems else (offer.selectors, [])


def _summaries(study: Study, run: Run | None, plan: Plan) -> list[StoredSummary]:
    rows = pool_rows(study, run)
    summaries = pool_summaries(rows, plan.detectors)
    return with_pending_matches(summaries, rows) if plan.design.uses_matches else summaries


def _voters(plan: Plan, summaries: Sequence[StoredSummary], named: bool) -> tuple[Detector, ...]:
    """The plan's detectors that scored any of its summaries."""
    if plan.design is not Design.HARD:
        return ()
    scoring = {name for summary in summaries if summary.asked_as(plan) for name in summary.scores}
    by_name = {detector.name: detector for detector in plan.detectors}
    if named and (silent := sorted(by_name.keys() - scoring)):
        raise NehrError(f"None of these summaries has a score from {listed(silent)}.")
    voters = sorted(by_name.keys() & scoring)
    if len(voters) < 2:
        raise NehrError(
            "Hard cases need the scores of two detectors or more, and these summaries have "
            f"{f'only that of {voters[0]}' if voters else 'none'}. Score them in a run with "
            "--support or --entailment, or import them with other detectors' scores."
        )
    return tuple(by_name[name] for name in voters)


def _same_draw(study: Study, plan: Plan) -> int | None:
    """A draw with no n needs no such check: it takes only what is not up yet."""
    if plan.n is None:
        return None
    alike = study.samples.filter(design=plan.design, seed=plan.seed, pilot=plan.pilot)
    if plan.selectors and plan.run:
        alike = alike.filter(run__number=plan.run)
    asked = recorded_plan(plan).items()
    same = (
        s
        for s in alike.order_by("number")
        if all(s.parameters.get(key) == value for key, value in asked)
    )
    return next((sample.number for sample in same), None)
