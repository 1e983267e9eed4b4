"""A study's data as one streamed file."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotation.api.base import FileView, validated
from annotation.formats.writing.options import ExportFormat, ExportOptions, Labels
from annotation.models import Role
from annotation.queries.exports import faithbench_coverage
from annotation.views.downloads import export_response

_LEFT_OUT = "Nehr-Left-Out"


class ExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(map(str, ExportFormat)))
    labels = serializers.ChoiceField(
        list(map(str, Labels)),
        default=Labels.ALL.value,
        help_text="Each annotator's, or the final ones. jsonl always holds all.",
    )
    pseudonyms = serializers.BooleanField(default=False, help_text="In place of people's names.")


class Export(FileView):
    roles = {"GET": (Role.RESEARCHER,)}

    @extend_schema(
        summary="Download the study's data",
        description="Answers 409 while it would show you others' answers on items that you "
        "still have to label.",
        operation_id="export_study",
        parameters=[
            ExportSerializer,
            OpenApiParameter(
                _LEFT_OUT,
                int,
                OpenApiParameter.HEADER,
                description="For faithbench: the number of summaries that are not in the file.",
                response=[200],
            ),
        ],
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "application/jsonl"): OpenApiTypes.BINARY,
            (200, "text/csv"): OpenApiTypes.BINARY,
        },
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        given = validated(ExportSerializer, request.query_params)
        options = ExportOptions(
            ExportFormat(given["format"]), Labels(given["labels"]), given["pseudonyms"]
        )
        response = export_response(self.member, options)
        if options.format is ExportFormat.FAITHBENCH:
            response[_LEFT_OUT] = faithbench_coverage(self.member.study, options.labels).left_out
        return response
