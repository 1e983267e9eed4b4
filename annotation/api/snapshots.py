"""Snapshots: take, list and download."""

from http import HTTPStatus
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.snapshots import take_snapshot
from annotation.api.base import StudyView, validated
from annotation.api.report import FileView, ReportOptionsSerializer
from annotation.models import Role
from annotation.queries.reporting.report import ReportOptions
from annotation.queries.snapshots import snapshots_of
from annotation.runtime.report_process import in_report_process
from annotation.views.snapshots import archive_response


class NewSnapshotSerializer(ReportOptionsSerializer):
    name = serializers.SlugField(max_length=100)
    pseudonyms = serializers.BooleanField(default=False, help_text="In place of people's names.")


class SnapshotSerializer(serializers.Serializer[Any]):
    name = serializers.SlugField()
    checksum = serializers.CharField(help_text="SHA-256 of the zip.")
    size = serializers.IntegerField(help_text="In bytes.")
    pseudonyms = serializers.BooleanField()
    methods = serializers.CharField(help_text="A paragraph for a paper.")
    created_at = serializers.DateTimeField()


class Snapshots(StudyView):
    roles = {"GET": (Role.RESEARCHER,), "POST": (Role.RESEARCHER,)}

    @extend_schema(
        summary="List the snapshots",
        operation_id="list_snapshots",
        responses=SnapshotSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(snapshots_of(self.member.study), SnapshotSerializer)

    @extend_schema(
        summary="Freeze the study into a snapshot",
        operation_id="take_snapshot",
        request=NewSnapshotSerializer,
        responses={201: SnapshotSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(NewSnapshotSerializer, request.data)
        options = ReportOptions.parse(self.member.study, asked)
        snapshot = in_report_process(
            take_snapshot, self.member.study, asked["name"], options, asked["pseudonyms"]
        )
        return Response(SnapshotSerializer(snapshot).data, HTTPStatus.CREATED)


class SnapshotArchive(FileView):
    roles = {"GET": (Role.RESEARCHER,)}

    @extend_schema(
        summary="Download a snapshot's zip",
        description="Answers 409 if you still have to label items that others have answered.",
        operation_id="download_snapshot",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        return archive_response(self.member, name)
