"""A study's guidelines: everyone reads them, and admins write them."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.actions.studies import change_study
from annotation.models import Role
from annotation.queries.access import Member
from annotation.queries.guidelines import default_guidelines, guidelines_markdown, render_guidelines
from annotation.views.access import study_page


class GuidelinesForm(forms.Form):
    markdown = forms.CharField(
        label="Markdown",
        required=False,
        strip=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 24}),
        help_text="HTML shows as text, and an image as a link. Empty it to get the default back.",
    )

    def clean_markdown(self) -> str:
        markdown: str = self.cleaned_data["markdown"].replace("\r\n", "\n")
        return "" if markdown.strip() in ("", default_guidelines().strip()) else markdown


@study_page(*Role)
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    context = {
        "guidelines": render_guidelines(guidelines_markdown(member.study)),
        "may_edit": member.may(Role.ADMIN),
        "may_practise": member.may(Role.ANNOTATOR, Role.ADMIN),
    }
    return render(request, "workbench/guidelines.html", context)


@study_page(Role.ADMIN, methods=("GET", "POST"))
def edit_guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    markdown = guidelines_markdown(member.study)
    form = GuidelinesForm(request.POST or None, initial={"markdown": markdown})
    if form.is_valid():
        markdown = form.cleaned_data["markdown"]
        if "preview" not in request.POST:
            change_study(member.study, guidelines=markdown)
            messages.success(request, "The guidelines are saved.")
            return redirect("guidelines", member.study.slug)
    context = {"form": form, "guidelines": render_guidelines(markdown or default_guidelines())}
    return render(request, "workbench/edit_guidelines.html", context)
