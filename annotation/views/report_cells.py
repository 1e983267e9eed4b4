"""Lists of the entities and summaries behind a cell of the report."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.actions.workbench.exposure import record_exposure
from annotation.agreement.counts import STATES
from annotation.agreement.judged import Axis, EntityKind, JudgedItem, Placed
from annotation.agreement.pooling import (
    UNRESOLVED,
    Basis,
    BinaryRule,
    Pooling,
    Severity,
    entity_severities,
    pool,
    reviews_of,
)
from annotation.models import Role, Summary
from annotation.queries.access import Member
from annotation.queries.members import known_in
from annotation.queries.reporting import report_cells
from annotation.records.labels import Origin, Status, Usage
from annotation.reporting.subsets import (
    SYSTEM_SUBSETS,
    Entities,
    Subset,
    Summaries,
    SystemSummaries,
    side_name,
)
from annotation.reporting.table import short_name
from annotation.views.access import study_page
from annotation.views.highlighting import Segments, marked, with_dimming
from annotation.views.report import choice, number, parameters, report_options
from pipeline.entities import MatchKind

_PAGE_SIZE = 25
_CONTEXT = 240
_SIDES = (side_name(True), side_name(False))


def _name(required: bool = False) -> forms.CharField:
    return forms.CharField(required=required, strip=False)


def _choices(values: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(choices=[(value, value) for value in values], required=False)


class _Names(forms.Field):
    widget = forms.MultipleHiddenInput


class EntitiesForm(forms.Form):
    state = choice(STATES)
    origin = _choices(Origin)
    usage = _choices(Usage)
    match = _choices(MatchKind)
    rule = _name()
    type = _name()
    kind = choice(EntityKind)
    system = _Names(required=False)
    sample = number()
    tagged = forms.BooleanField(required=False)
    judge = _name()
    axis = choice(Axis)
    annotator = _Names(required=False)
    said = _Names(required=False)
    raters = number()
    exactly = forms.BooleanField(required=False)
    by = _name()
    status = choice(Status)
    suggested = forms.BooleanField(required=False)


class SummariesForm(forms.Form):
    basis = choice(Basis)
    pooled_by = choice(Pooling)
    label = choice([*Severity, UNRESOLVED])
    system = _name()
    decided = forms.BooleanField(required=False)
    side = choice(_SIDES)
    detector = _name()
    vote = choice(_SIDES)
    annotator = _Names(required=False)
    said = _Names(required=False)
    raters = number()
    exactly = forms.BooleanField(required=False)


class SystemForm(forms.Form):
    system = _name(required=True)
    run = number()
    only = choice(SYSTEM_SUBSETS)


@study_page(Role.RESEARCHER)
def entities(request: HttpRequest, member: Member) -> HttpResponse:
    subset = Entities(**parameters(EntitiesForm, request))
    listing = report_cells.entities_behind(member, subset)
    page = _page(request, listing.rows)
    _expose(member, [placed.item.id for placed in page])
    stored = report_cells.entity_details([placed.entity.id for placed in page])
    names = _shown_names(member)
    adjudicates = {"adjudicates": member.may(Role.ADJUDICATOR)}
    rows = [
        _entity_row(p, stored[p.entity.id], names) | adjudicates
        for p in page
        if p.entity.id in stored
    ]
    return _list(request, "entities", subset, page, rows, listing.withheld)


@study_page(Role.RESEARCHER)
def summaries(request: HttpRequest, member: Member) -> HttpResponse:
    subset, rule = (
        Summaries(**parameters(SummariesForm, request)),
        report_options(request, member).rule,
    )
    listing = report_cells.summaries_behind(member, subset, rule)
    page = _page(request, listing.rows)
    _expose(member, [item.id for item in page])
    stored = report_cells.summary_details([item.id for item in page])
    names = _shown_names(member)
    rows = [_summary_row(i, stored[i.id], subset, rule, names) for i in page if i.id in stored]
    return _list(request, "summaries", subset, page, rows, listing.withheld)


@study_page(Role.RESEARCHER)
def system(request: HttpRequest, member: Member) -> HttpResponse:
    subset = SystemSummaries(**parameters(SystemForm, request))
    page = _page(request, report_cells.system_summaries(member, subset))
    rows = [
        (s, _shown(s, [(e.start, e.end) for e in s.tagged if e.match == MatchKind.NONE]))
        for s in page
    ]
    return _list(request, "system", subset, page, rows, 0)


def _page(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page"))


def _expose(member: Member, summary_ids: Sequence[int]) -> None:
    record_exposure(member.user, member.study.summaries.filter(pk__in=summary_ids))


def _list(
    request: HttpRequest,
    template: str,
    subset: Subset,
    page: "Page[Any]",
    rows: Sequence[Any],
    withheld: int,
) -> HttpResponse:
    conditions = list(subset.conditions())
    context = {"conditions": conditions, "page": page, "rows": rows, "withheld": withheld}
    return render(request, f"report/{template}.html", context)


def _shown_names(member: Member) -> dict[str, str]:
    users = known_in(member.study)
    return {user.username: short_name(user.shown_name) for user in users}


def _shown(summary: Any, spans: Sequence[tuple[int, int]]) -> list[tuple[Segments, bool]]:
    return with_dimming(marked(summary.text, spans), summary.shown_language)


def _excerpt(entity: Any) -> list[tuple[Segments, bool]]:
    """An entity with the words around it."""
    text, start, end = entity.summary.text, entity.start, entity.end
    indent = start - len(text[:start].lstrip())
    first, last = max(start - _CONTEXT, indent), end + _CONTEXT
    parts = (text[:first], text[first:start], text[start:end], text[end:last], text[last:])
    _, *shown, _ = with_dimming(
        ((part, n == 2) for n, part in enumerate(parts)), entity.shown_language
    )
    ellipsis: list[tuple[Segments, bool]] = [([("…", False)], False)]
    return ellipsis * (first > indent) + shown + ellipsis * (last < len(text))


def _entity_row(placed: Placed, stored: Any, names: dict[str, str]) -> dict[str, Any]:
    outcome = placed.entity.outcome
    evidence = None
    if stored.source_start is not None:
        end = stored.lead + stored.source_end - stored.source_start
        evidence = marked(stored.evidence, [(stored.lead, end)])
    return {
        "entity": stored,
        "systems": placed.item.systems,
        "outcome": outcome,
        "text": _excerpt(stored),
        "evidence": evidence,
        "labels": [(names[label.annotator.name], label) for label in outcome.labels],
    }


def _summary_row(
    item: JudgedItem, stored: Summary, subset: Summaries, rule: BinaryRule, names: dict[str, str]
) -> dict[str, Any]:
    reviews = reviews_of(item, Basis(subset.basis))
    found = {name: list(_found_by(name, item, stored)) for name in reviews}
    spans = [(start, end) for own in found.values() for start, end, _ in own]
    pooling = Pooling(subset.pooled_by or rule.pooling)
    return {
        "summary": stored,
        "systems": item.systems,
        "label": f"{pooling}: {pool(reviews, pooling) or UNRESOLVED}",
        "score": (subset.detector, item.scores[subset.detector]) if subset.detector else None,
        "text": _shown(stored, spans),
        "readers": [
            (names[name], [(stored.text[start:end], said) for start, end, said in own])
            for name, own in found.items()
        ],
    }


def _found_by(reader: str, item: JudgedItem, stored: Summary) -> Iterator[tuple[int, int, str]]:
    """The spans that give a reader's label for the summary, with what each was called."""
    for mark in item.marks:
        if mark.annotator.name == reader:
            yield *(mark.span or (0, 0)), ", ".join(mark.labels) or "no label"
    spans = {entity.pk: (entity.start, entity.end) for entity in stored.entities.all()}
    for entity in item.entities:
        for name, severity in entity_severities(entity.outcome, item.readers, False):
            if name == reader:
                yield *spans[entity.id], severity
