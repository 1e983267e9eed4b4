"""Uploads: preview and import."""

from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.imports import import_files
from annotation.actions.uploads import passing_upload
from annotation.api.base import LanguageField, StudyView, validated
from annotation.formats.reading.columns import parse_overrides
from annotation.formats.reading.preview import preview_files
from annotation.formats.reading.reader import FORMATS
from annotation.models import Role


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="In any format that imports. Repeat it for several files.",
    )
    map = serializers.ListField(
        child=serializers.CharField(max_length=1_000),
        default=list,
        help_text="FIELD=COLUMN, in place of the guess. Repeat it for several fields.",
    )
    language = LanguageField()
    format = serializers.ChoiceField(
        sorted(FORMATS),
        default="",
        allow_blank=True,
        help_text="Of every file, in place of the guess.",
    )


class LayoutSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    format = serializers.CharField(help_text="For people.")
    encoding = serializers.CharField(allow_null=True)
    rows = serializers.IntegerField()
    columns = serializers.ListField(child=serializers.CharField(allow_blank=True))
    mapping = serializers.DictField(
        source="fields", child=serializers.CharField(), help_text="The column taken for each field."
    )
    warning = serializers.CharField(source="language_warning", allow_blank=True)


class AdditionsSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    summaries = serializers.IntegerField()
    entities = serializers.IntegerField()
    items = serializers.IntegerField()
    labels = serializers.IntegerField()
    verdicts = serializers.IntegerField()
    marks = serializers.IntegerField()
    accounts = serializers.IntegerField(help_text="For new annotators. They can't sign in.")


class FilesReadSerializer(serializers.Serializer[Any]):
    files = LayoutSerializer(many=True, source="layouts")
    skipped = serializers.ListField(
        child=serializers.CharField(), help_text="Files of a zip, and sheets, with no documents."
    )


class ImportSerializer(FilesReadSerializer):
    added = AdditionsSerializer()
    message = serializers.CharField(source="added.describe", help_text="For people.")


class ImportPreviewSerializer(FilesReadSerializer):
    documents = serializers.IntegerField()
    summaries = serializers.IntegerField()
    entities = serializers.IntegerField()
    labels = serializers.IntegerField()
    marks = serializers.IntegerField()
    refusal = serializers.CharField(allow_null=True, help_text="The first fault in the files.")


class UploadView(StudyView):
    roles = {"POST": (Role.ADMIN,)}
    parser_classes = [MultiPartParser]


class Imports(UploadView):
    @extend_schema(
        summary="Import files, all or nothing",
        description="Answers 201, or 200 where the study had all of it already.",
        operation_id="import_files",
        request=UploadSerializer,
        responses={200: ImportSerializer, 201: ImportSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        given = validated(UploadSerializer, request.data)
        with passing_upload(self.member, given["file"]) as files:
            overrides = parse_overrides(given["map"])
            result = import_files(
                self.member.study,
                files,
                overrides,
                language=given["language"],
                format=given["format"],
            )
        status = HTTPStatus.CREATED if result.added.changed_the_study else HTTPStatus.OK
        return Response(ImportSerializer(result).data, status)


class ImportPreview(UploadView):
    @extend_schema(
        summary="See how files would be read, storing nothing",
        operation_id="preview_import",
        request=UploadSerializer,
        responses=ImportPreviewSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        given = validated(UploadSerializer, request.data)
        with passing_upload(self.member, given["file"]) as files:
            preview = preview_files(
                files, parse_overrides(given["map"]), given["language"], given["format"]
            )
        return Response(ImportPreviewSerializer(preview).data)
