"""Runs, their jobs and candidates, presets and workers."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import runs as actions
from annotation.api import run_shapes as shapes
from annotation.api.base import StudyView, validated
from annotation.models import Role, Run
from annotation.queries import runs as queries
from annotation.queries.candidates import candidates_of, documents_of, imported_summaries_of
from annotation.queries.consistency import consistent_read
from annotation.queries.workers import workers_with_state
from annotation.run_settings import RunSettings
from pipeline.presets import get_preset, load_presets


@extend_schema(tags=["runs"])
class RunView(StudyView):
    roles = {"GET": (Role.RESEARCHER,)}

    @property
    def run(self) -> Run:
        return queries.numbered_run(self.member.study, self.kwargs["number"])


class Runs(RunView):
    roles = {"GET": (Role.RESEARCHER,), "POST": (Role.ADMIN,)}

    @extend_schema(
        operation_id="list_runs", summary="List the runs", responses=shapes.RunSerializer(many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        runs = self.paginate_queryset(self.member.study.runs.order_by("number")) or []
        rows = map(_run, runs, queries.progress_of_each(runs))
        return self.get_paginated_response(shapes.RunSerializer(list(rows), many=True).data)

    @extend_schema(
        operation_id="start_run",
        summary="Start a run",
        description="The same settings, sent again, take up what that run has not finished.",
        request=shapes.NewRunSerializer,
        responses={202: shapes.RunStatusSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(shapes.NewRunSerializer, request.data)
        settings = RunSettings(get_preset(asked.pop("preset")), **asked)
        run = actions.start_run(self.member.study, settings)
        return Response(_status(run), status.HTTP_202_ACCEPTED)


class OneRun(RunView):
    serializer_class = shapes.RunStatusSerializer

    @extend_schema(operation_id="get_run", summary="Read a run's progress and failures")
    def get(self, request: Request, slug: str, number: int) -> Response:
        return Response(_status(self.run))


class Cancel(RunView):
    roles = {"POST": (Role.ADMIN,)}
    serializer_class = shapes.RunStatusSerializer

    @extend_schema(operation_id="cancel_run", summary="Cancel the unfinished jobs", request=None)
    def post(self, request: Request, slug: str, number: int) -> Response:
        actions.cancel_run(self.run)
        return Response(_status(self.run))


class Retry(RunView):
    roles = {"POST": (Role.ADMIN,)}
    serializer_class = shapes.RunStatusSerializer

    @extend_schema(
        operation_id="retry_run", summary="Queue the failed and cancelled jobs", request=None
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        actions.retry_run(self.run)
        return Response(_status(self.run))


class RunDocuments(RunView):
    @extend_schema(
        operation_id="list_run_documents",
        summary="List a run's documents, each with the state of its job",
        responses=shapes.RunDocumentSerializer(many=True),
    )
    def get(self, request: Request, slug: str, number: int) -> Response:
        documents = documents_of(self.run).defer("source", "reference", "metadata")
        return self.paginated(documents, shapes.RunDocumentSerializer)


class Candidates(RunView):
    serializer_class = shapes.CandidatesSerializer

    @extend_schema(
        operation_id="get_candidates",
        summary="Read a document's candidates and imported summaries, with their matches",
    )
    @consistent_read()
    def get(self, request: Request, slug: str, number: int, document_id: int) -> Response:
        run = self.run
        document = get_object_or_404(documents_of(run), pk=document_id)
        found = {
            "document": document,
            "candidates": candidates_of(run, document),
            "imported": imported_summaries_of(document),
        }
        return Response(shapes.CandidatesSerializer(found).data)


class Presets(RunView):
    @extend_schema(
        operation_id="list_presets",
        summary="List the presets that a run can use",
        responses=shapes.PresetSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(list(load_presets().values()), shapes.PresetSerializer)


class Workers(RunView):
    roles = {"GET": (Role.ADMIN,)}

    @extend_schema(
        operation_id="list_workers",
        summary="List the site's workers and their devices",
        responses=shapes.WorkerSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(workers_with_state(), shapes.WorkerSerializer)


def _run(run: Run, progress: queries.Progress) -> dict[str, Any]:
    return vars(run) | {"state": progress.state, "jobs": progress}


@consistent_read()
def _status(run: Run) -> Any:
    progress = queries.progress_of(run)
    details = {
        "waiting": queries.why_waiting(run, progress) or None,
        "seconds_left": queries.seconds_left(run, progress),
        "failures": queries.failures_of(run),
        "notices": queries.notices_of(run),
    }
    return shapes.RunStatusSerializer(_run(run, progress) | details).data
