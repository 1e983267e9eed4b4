"""Starting a run, watching it, and the workers that do it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.actions import runs as actions
from annotation.errors import Forbidden
from annotation.models import JudgeReview, Role, Run
from annotation.queries import runs as queries
from annotation.queries.access import Member
from annotation.queries.candidates import documents_of, picks_of
from annotation.queries.consistency import consistent_read
from annotation.queries.run_plans import estimate
from annotation.queries.workers import live_workers, workers_with_state
from annotation.run_settings import MAX_SEED, RunSettings, why_outdated
from annotation.views.access import study_page
from annotation.views.fields import LanguageField
from annotation.wording import SOURCE_NOTICES, counted
from pipeline.errors import NehrError
from pipeline.presets import DEFAULT_PRESET, Preset, load_presets
from pipeline.selection import Selector

_DOCUMENTS_A_PAGE = 50


class RunForm(forms.Form):
    """It takes a preset's name and never a model's: loading a model can run its code."""

    preset = forms.ChoiceField(widget=forms.RadioSelect, initial=DEFAULT_PRESET)
    score_only = forms.BooleanField(
        required=False,
        label="Only score the imported summaries",
        help_text="Nothing is generated, and the preset only chooses the tagger. Summaries that "
        "came with their entities need none.",
    )
    select = forms.BooleanField(
        required=False,
        label="Select among the imported summaries",
        help_text="Nothing is generated: each document's imported summaries are its candidates, "
        "and min-nehr and the other selectors pick among them.",
    )
    entailment = forms.BooleanField(
        required=False,
        label="Also score entailment",
        help_text="For the entailment selector and detector. On a CPU it takes seconds a summary.",
    )
    support = forms.BooleanField(
        required=False,
        label="Also score support",
        help_text="Checks each sentence against the source, so it can see a real entity that is "
        "misused. On a CPU it takes about a second a summary.",
    )
    fast = forms.BooleanField(
        required=False,
        label="Use fast precision",
        help_text="Models round their numbers more, and run faster where the processor or GPU "
        "gains by that. A seed then gives other candidates, and a few entities may differ.",
    )
    language = LanguageField()
    seed = forms.IntegerField(
        min_value=0,
        max_value=MAX_SEED,
        initial=0,
        required=False,
        help_text="The same seed gives the same candidates on the same device.",
    )

    def __init__(self, data: Any, presets: dict[str, Preset]) -> None:
        super().__init__(data)
        self.presets = presets
        self.fields["preset"].choices = [(name, name) for name in presets]  # type: ignore[attr-defined]

    def settings(self) -> RunSettings:
        asked = self.cleaned_data
        preset = self.presets[asked["preset"]].with_precision("fast" if asked["fast"] else None)
        names = ("score_only", "select", "entailment", "support", "language")
        return RunSettings(preset, asked["seed"] or 0, **{name: asked[name] for name in names})


@study_page(Role.RESEARCHER, methods=("GET", "POST"))
def runs(request: HttpRequest, member: Member) -> HttpResponse:
    study, posted = member.study, request.method == "POST"
    if posted and not member.may(Role.ADMIN):
        raise Forbidden("Starting a run needs the role of admin. Ask the study's admin.")
    context: dict[str, Any] = {}
    try:
        context["form"] = form = RunForm(request.POST if posted else None, load_presets())
        context["presets"] = [
            (each, estimate(Run(study=study, configuration=RunSettings(each).as_configuration())))
            for each in form.presets.values()
        ]
        # Whoever has just imported summaries seldom wants to wait for generated ones too.
        form.initial["score_only"] = study.summaries.filter(run=None, scored=False).exists()
        if form.is_valid():
            started = actions.start_run(study, form.settings())
            if not queries.progress_of(started).left:
                messages.info(request, "These settings have finished every document already.")
            return redirect("run", study.slug, started.number)
    except NehrError as error:
        context["refusal"] = str(error)
    listed = list(study.runs.order_by("-number"))
    progress = queries.progress_of_each(listed)
    context |= {
        "runs": list(zip(listed, progress, strict=True)),
        "live": any(each.left for each in progress),
        "may_start": member.may(Role.ADMIN),
        "documents": study.documents.count(),
        "imported": study.summaries.filter(run=None).count(),
        "has_alternatives": study.summaries.filter(run=None)
        .values("document")
        .annotate(n=Count("pk"))
        .filter(n__gt=1)
        .exists(),
        "has_judges": any(preset.server for preset, _ in context.get("presets", ()))
        or JudgeReview.objects.filter(summary__study=study).exists(),
        "workers": live_workers().count(),
    }
    return render(request, "runs/runs.html", context)


@study_page(Role.RESEARCHER)
@consistent_read()
def run(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = queries.numbered_run(member.study, number)
    progress = queries.progress_of(run)
    context = {
        "run": run,
        "progress": progress,
        # In turn, plain words and a command.
        "waiting": queries.why_waiting(run, progress).split("`"),
        "time_left": _in_words(queries.seconds_left(run, progress)),
        "devices": queries.devices_of(run),
        "failures": queries.failures_of(run),
        "notices": [(one, SOURCE_NOTICES.get(one.kind)) for one in queries.notices_of(run)],
        "outdated": why_outdated(run.configuration) if run.started_here else "",
        "estimate": estimate(run)
        if run.started_here and progress.left and not progress.done
        else None,
        "may_change": member.may(Role.ADMIN),
        **_documents(request, run),
    }
    return render(request, "runs/run.html", context)


@study_page(Role.ADMIN, methods=("POST",))
def cancel(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    count = actions.cancel_run(queries.numbered_run(member.study, number))
    messages.info(request, f"{counted(count, 'job')} cancelled. What was done is kept.")
    return redirect("run", member.study.slug, number)


@study_page(Role.ADMIN, methods=("POST",))
def retry(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    count = actions.retry_run(queries.numbered_run(member.study, number))
    messages.info(request, f"{counted(count, 'job')} queued again.")
    return redirect("run", member.study.slug, number)


@study_page(Role.ADMIN)
def workers(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "runs/workers.html", {"workers": workers_with_state()})


def _documents(request: HttpRequest, run: Run) -> dict[str, Any]:
    documents = documents_of(run).defer("source", "reference", "metadata")
    jobs = {"failed": run.jobs.filter(state="failed"), **queries.noticed_jobs(run)}
    asked, only = run.configuration, request.GET.get("only", "")
    if only in jobs:
        documents = documents.filter(pk__in=jobs[only].values("document"))
    page = Paginator(documents, _DOCUMENTS_A_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    chosen, beam = (picks_of(run, shown, name) for name in (Selector.MIN_NEHR, Selector.BEAM))
    rows = [
        (d, chosen.get(d.pk), beam.get(d.pk), queries.notice_kind(vars(d)["notice"])) for d in shown
    ]
    noticed = run.scored.filter(document__in=shown).exclude(notices=[])
    return {
        "page": page,
        "rows": rows,
        "picks": not (asked.get("score_only") or asked.get("judge")),
        "beams": not (asked.get("server") or asked.get("select")),
        "only": only if only in jobs else "",
        "with_notices": set(noticed.values_list("document", flat=True)),
    }


def _in_words(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 60:
        return "under a minute"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"about {hours} h {minutes} min" if hours else f"about {minutes} min"
