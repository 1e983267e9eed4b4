"""The Export page and its downloads."""

from django import forms
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from annotation.actions.downloads import check_download
from annotation.errors import Conflict
from annotation.formats.writing.options import ExportFormat, ExportOptions, Labels
from annotation.models import Role
from annotation.queries.access import Member
from annotation.queries.documents import holdings
from annotation.queries.exports import faithbench_coverage, has_simulated_work
from annotation.views.access import study_page
from annotation.views.downloads import export_response
from pipeline.errors import NehrError


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in ExportFormat])
    labels = forms.ChoiceField(choices=[(name, name) for name in Labels], required=False)
    pseudonyms = forms.BooleanField(required=False)


@study_page(Role.RESEARCHER)
def export(request: HttpRequest, member: Member) -> HttpResponse:
    study, refusal = member.study, None
    try:
        check_download(study, member.user)
    except Conflict as error:
        refusal = str(error)
    context = {
        "holdings": holdings(study),
        "refusal": refusal,
        "simulated": has_simulated_work(study),
        "coverage": {labels.value: faithbench_coverage(study, labels) for labels in Labels},
    }
    return render(request, "data/export.html", context)


@study_page(Role.RESEARCHER)
def download(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    form = ExportForm(request.GET)
    if not form.is_valid():
        raise NehrError("There is no such export. Choose one on the Export page.")
    given = form.cleaned_data
    options = ExportOptions(
        ExportFormat(given["format"]), Labels(given["labels"] or Labels.ALL), given["pseudonyms"]
    )
    return export_response(member, options)
