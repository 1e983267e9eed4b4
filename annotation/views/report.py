"""The report page, and its tables and plots as files."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header

from annotation.agreement.pooling import HALLUCINATED_FROM, Pooling
from annotation.models import Role, Study
from annotation.queries.access import Member
from annotation.queries.reporting.report import ReportOptions, kept_report
from annotation.queries.reporting.system_scores import runs_with_picks
from annotation.reporting.grid import row_labels
from annotation.reporting.subsets import Entities, Subset, Summaries, SystemSummaries
from annotation.reporting.svg import Linker, Plot
from annotation.reporting.table import Cell, Footnotes, Table
from annotation.reporting.writers import FORMATS, WRITERS
from annotation.runtime.report_process import in_report_process
from annotation.views.access import study_page
from pipeline.errors import NehrError

if TYPE_CHECKING:
    from annotation.agreement.report import Report

_LISTS = {
    Entities: "report-entities",
    Summaries: "report-summaries",
    SystemSummaries: "report-system",
}


def choice(values: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], required=False)


def number() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**31 - 1, required=False)


class OptionsForm(forms.Form):
    run = number()
    pooling = choice(Pooling)
    hallucinated_from = choice(HALLUCINATED_FROM)


class FileForm(forms.Form):
    format = choice(FORMATS)
    table = forms.CharField(required=False)


def parameters(form: type[forms.Form], request: HttpRequest) -> dict[str, Any]:
    """Those that the address gives."""
    bound = form(request.GET)
    if not bound.is_valid():
        causes = (f"{name}: {' '.join(map(str, why))}" for name, why in bound.errors.items())
        raise NehrError(f"This address is wrong. {' '.join(causes)}")
    return {name: value for name, value in bound.cleaned_data.items() if value}


def report_options(request: HttpRequest, member: Member) -> ReportOptions:
    return ReportOptions.parse(member.study, parameters(OptionsForm, request))


@study_page(Role.RESEARCHER)
def report(request: HttpRequest, member: Member) -> HttpResponse:
    # These load numpy, which the site doesn't need until now.
    from annotation.reporting import caveats, contents, headline

    figures = _report(request, member)
    chosen = parameters(OptionsForm, request)
    link = _linker(member.study, chosen)
    sections = [
        {"section": section, "parts": [_part(part, link) for part in section.parts]}
        for section in contents.report_contents(figures).sections
    ]
    context = {
        "report": figures,
        "progress": headline.progress(figures),
        "simulated": caveats.simulated(figures.counts),
        "headlines": [(h, _address(h.cell, link)) for h in headline.headlines(figures)],
        "sections": sections,
        "options": urlencode(chosen),
        "formats": {name: writer.title for name, writer in WRITERS.items() if name != "text"},
        "runs": runs_with_picks(member.study).values_list("number", flat=True),
        "poolings": list(Pooling),
        "severities": HALLUCINATED_FROM,
        "is_admin": member.may(Role.ADMIN),
    }
    return render(request, "report/report.html", context)


@study_page(Role.RESEARCHER)
def report_download(request: HttpRequest, member: Member) -> HttpResponse:
    wanted = parameters(FileForm, request)
    figures = _report(request, member)
    return report_response(member.study, figures, wanted.get("format", "json"), wanted.get("table"))


@study_page(Role.RESEARCHER)
def plot_download(request: HttpRequest, member: Member, plot: str) -> HttpResponse:
    return plot_response(member.study, _report(request, member), plot)


def report_response(study: Study, report: "Report", format: str, table: str | None) -> HttpResponse:
    from annotation.reporting.document import report_file

    file = report_file(report, study.title, format, table)
    name = f"{study.slug}-{table or 'report'}.{file.extension}"
    return attachment(file.text, name, f"{file.media_type}; charset=utf-8")


def plot_response(study: Study, report: "Report", key: str) -> HttpResponse:
    from annotation.reporting.contents import report_contents

    picture = report_contents(report).plot(key).file()
    return attachment(picture, f"{study.slug}-{key}.svg", "image/svg+xml")


def attachment(content: str | bytes, name: str, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name) or ""
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})


def _report(request: HttpRequest, member: Member) -> "Report":
    return in_report_process(kept_report, member.study, report_options(request, member))


def _linker(study: Study, options: Mapping[str, Any]) -> Linker:
    pages = {kind: reverse(route, args=[study.slug]) for kind, route in _LISTS.items()}
    rule = {name: value for name, value in options.items() if name != "run"}

    def link(subset: Subset) -> str:
        asked = {
            field.name: value
            for field in fields(subset)
            if (value := getattr(subset, field.name)) and value != field.default
        }
        query = asked | rule if isinstance(subset, Summaries) else asked
        return f"{pages[type(subset)]}?{urlencode(query, doseq=True)}"

    return link


def _address(cell: Cell, link: Linker) -> str:
    is_empty_count = cell.value == 0 and not cell.digits
    return link(cell.behind) if cell.behind and cell.text and not is_empty_count else ""


def _part(part: Table | Plot, link: Linker) -> dict[str, Any]:
    if isinstance(part, Plot):
        return {"plot": part, "svg": part.inline(link)}
    notes = Footnotes(part)
    rows = [
        {
            "labels": list(zip(row.labels, shown, strict=True)),
            "continues": not shown[0],
            "cells": [(cell, notes.letter(cell), _address(cell, link)) for cell in row.cells],
        }
        for row, shown in zip(part.rows, row_labels(part), strict=True)
    ]
    return {"table": part, "rows": rows, "notes": notes.lines()}
