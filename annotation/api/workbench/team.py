"""What admins do to run a team: its progress, its guidelines, and its practice items and checks."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.workbench.guidelines import LONGEST_GUIDELINES, write_guidelines
from annotation.actions.workbench.practice import change_kind
from annotation.api.base import StudyView, validated
from annotation.models import Item, Role
from annotation.queries.consistency import consistent_read
from annotation.queries.workbench.checks import usable_as_checks
from annotation.queries.workbench.guidelines import guidelines_markdown
from annotation.queries.workbench.team import annotator_records, item_counts

_ADMIN = (Role.ADMIN,)


class AccuracySerializer(serializers.Serializer[Any]):
    right = serializers.IntegerField()
    asked = serializers.IntegerField()


class AnnotatorRecordSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField(source="user.shown_name")
    on_team = serializers.BooleanField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    last_finished = serializers.DateTimeField(allow_null=True)
    checks = AccuracySerializer(allow_null=True)
    practice = AccuracySerializer(allow_null=True)


class ItemCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    finished = serializers.IntegerField()
    begun = serializers.IntegerField()
    short_of_people = serializers.IntegerField(help_text="The present team can't finish them.")


class TeamSerializer(serializers.Serializer[Any]):
    items = ItemCountsSerializer()
    annotators = AnnotatorRecordSerializer(many=True)


class GuidelinesSerializer(serializers.Serializer[Any]):
    markdown = serializers.CharField(
        allow_blank=True,
        trim_whitespace=False,
        max_length=LONGEST_GUIDELINES,
        help_text="Empty brings the default back.",
    )


class KnownItemSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    summary = serializers.CharField(source="summary.text", read_only=True)
    kind = serializers.ChoiceField([*map(str, Item.Kind)])


class Team(StudyView):
    roles = {"GET": _ADMIN}

    @extend_schema(
        operation_id="get_team",
        summary="Get the team's progress, active time and accuracy",
        responses=TeamSerializer,
    )
    @consistent_read()
    def get(self, request: Request, slug: str) -> Response:
        study = self.member.study
        team = {"items": item_counts(study), "annotators": annotator_records(study)}
        return Response(TeamSerializer(team).data)


class Guidelines(StudyView):
    roles = {"GET": tuple(Role), "PUT": _ADMIN}

    @extend_schema(
        operation_id="get_guidelines", summary="Get the guidelines", responses=GuidelinesSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response({"markdown": guidelines_markdown(self.member.study)})

    @extend_schema(
        operation_id="write_guidelines",
        summary="Replace the guidelines",
        request=GuidelinesSerializer,
        responses=GuidelinesSerializer,
    )
    def put(self, request: Request, slug: str) -> Response:
        write_guidelines(self.member.study, **validated(GuidelinesSerializer, request.data))
        return self.get(request, slug)


class KnownItems(StudyView):
    roles = {"GET": _ADMIN}

    @extend_schema(
        operation_id="list_known_items",
        summary="List the checks, the practice items, and the items that could be either",
        responses=KnownItemSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(usable_as_checks(self.member.study), KnownItemSerializer)


class OneKnownItem(StudyView):
    roles = {"PUT": _ADMIN}

    @extend_schema(
        operation_id="change_item_kind",
        summary="Make an item a check, a practice item, or one of the study's again",
        request=KnownItemSerializer,
        responses=KnownItemSerializer,
    )
    def put(self, request: Request, slug: str, pk: int) -> Response:
        kind = Item.Kind(validated(KnownItemSerializer, request.data)["kind"])
        return Response(KnownItemSerializer(change_kind(self.member.study, pk, kind)).data)
