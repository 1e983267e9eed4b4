"""An annotator's own work. No reply names a system, a score, a document or another person."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.workbench.assignments import assign_next
from annotation.actions.workbench.history import Stale
from annotation.actions.workbench.labelling import Work, save_work
from annotation.api.workbench import contents
from annotation.api.workbench.base import WorkbenchView, stale_response
from annotation.api.workbench.contents import MOST_EDITS, SpanSerializer, whole_number
from annotation.errors import NotFound
from annotation.models import Assignment, Role
from annotation.queries.workbench.assignment_view import assignment_view
from annotation.queries.workbench.progress import (
    annotator_progress,
    earlier_assignments,
    own_assignments,
)
from annotation.records.edits import LabelEdit, MarkEdit

State = Assignment.State
_ANNOTATOR = (Role.ANNOTATOR,)


@extend_schema_serializer(component_name="SheetEntity")
class AssignmentEntitySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True, help_text="Null for one that you added.")
    span = SpanSerializer()
    suggestion = serializers.CharField(allow_null=True, help_text="The origin to preselect.")
    version = serializers.IntegerField()
    content = contents.LabelContentSerializer(allow_null=True)


@extend_schema_serializer(component_name="SheetMark")
class AssignmentMarkSerializer(serializers.Serializer[Any]):
    key = serializers.UUIDField()
    version = serializers.IntegerField()
    content = contents.MarkContentSerializer()


class AssignmentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.ChoiceField([*map(str, State)])
    active_seconds = serializers.FloatField()
    source = serializers.CharField()  # type: ignore[assignment]  # Fields have a `source` too.
    summary = serializers.CharField()
    entities = AssignmentEntitySerializer(many=True)
    unasked = SpanSerializer(many=True, help_text="Entities that the item doesn't ask about.")
    dimmed = contents.dimmed()
    marks = AssignmentMarkSerializer(many=True)


class EarlierAssignmentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.ChoiceField([*map(str, State)])
    summary = serializers.CharField(source="item.summary.text")


class NextSerializer(serializers.Serializer[Any]):
    besides = serializers.ListField(
        child=whole_number(),
        default=list,
        max_length=MOST_EDITS,
        write_only=True,
        help_text="Assignments that you have open, to fetch another ahead of time.",
    )
    assignment = AssignmentSerializer(
        read_only=True, allow_null=True, help_text="Null when nothing is left for you."
    )


class LabelEditSerializer(contents.EditSerializer):
    entity = whole_number(required=False)
    added = SpanSerializer(required=False, help_text="In place of `entity`, for a missed one.")
    content = contents.LabelContentSerializer(allow_null=True, help_text="Null takes it back.")

    def validate(self, attrs: Any) -> LabelEdit:
        if ("entity" in attrs) == ("added" in attrs):
            raise serializers.ValidationError('Give either "entity" or "added".')
        return LabelEdit(attrs["version"], attrs["content"], attrs.get("added") or attrs["entity"])


class MarkEditSerializer(contents.EditSerializer):
    key = serializers.UUIDField(help_text="Random, chosen by you.")
    content = contents.MarkContentSerializer(allow_null=True, help_text="Null removes it.")

    def validate(self, attrs: Any) -> MarkEdit:
        return MarkEdit(**attrs)


class WorkSerializer(serializers.Serializer[Any]):
    labels = serializers.ListField(child=LabelEditSerializer(), default=list, max_length=MOST_EDITS)
    marks = serializers.ListField(child=MarkEditSerializer(), default=list, max_length=MOST_EDITS)
    state = serializers.ChoiceField(["done", "skipped", "held"], required=False)
    read = serializers.BooleanField(default=False, help_text="You read all of it for marks.")
    active_seconds = whole_number(default=0, help_text="The total on this item so far.")


class SavedSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(
        [*map(str, State)], help_text="`lapsed`: others took your place; your answers don't count."
    )
    unlabelled = serializers.ListField(
        child=serializers.IntegerField(), help_text="It can't be done while any are left."
    )


class ProgressSerializer(serializers.Serializer[Any]):
    done = serializers.IntegerField()
    left = serializers.IntegerField(help_text="At most: others may take some.")


# One of each serves every request: building their fields would take longer than the queries.
_NEXT, _WORK, _SAVED = NextSerializer(), WorkSerializer(), SavedSerializer()


class Assignments(WorkbenchView):
    roles = {"GET": _ANNOTATOR}

    @extend_schema(
        operation_id="list_assignments",
        summary="List your earlier items, the latest first",
        responses=EarlierAssignmentSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        earlier = earlier_assignments(self.member.study, self.user)
        return self.paginated(earlier, EarlierAssignmentSerializer)


class NextAssignment(WorkbenchView):
    roles = {"POST": _ANNOTATOR}

    @extend_schema(
        operation_id="next_assignment",
        summary="Get the item that you hold, or take a new one",
        request=NextSerializer,
        responses=NextSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        besides = _NEXT.run_validation(request.data)["besides"]
        assignment = assign_next(self.member.study, self.user, besides)
        view = assignment and assignment_view(assignment)
        return Response(_NEXT.to_representation({"assignment": view}))


class OwnProgress(WorkbenchView):
    roles = {"GET": _ANNOTATOR}

    @extend_schema(
        operation_id="get_progress",
        summary="Count your items, done and left",
        responses=ProgressSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(ProgressSerializer(annotator_progress(self.member.study, self.user)).data)


class _OwnAssignment(WorkbenchView):
    def assignment(self, pk: int) -> Assignment:
        own = own_assignments(self.member.study, self.user).select_related("item")
        if assignment := own.filter(pk=pk).first():
            return assignment
        raise NotFound(f"You have no assignment {pk} in this study.")


class OneAssignment(_OwnAssignment):
    roles = {"GET": _ANNOTATOR, "PATCH": _ANNOTATOR}

    @extend_schema(
        operation_id="get_assignment",
        summary="Get one of your items, with your answers",
        responses=AssignmentSerializer,
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(AssignmentSerializer(assignment_view(self.assignment(pk))).data)

    @extend_schema(
        operation_id="save_assignment",
        summary="Save labels and marks; finish or skip the item",
        description="All or nothing, and safe to send twice. Every save renews the hold.",
        request=WorkSerializer,
        responses={200: SavedSerializer, 409: contents.StaleSerializer},
    )
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        work = Work(**_WORK.run_validation(request.data))
        try:
            saved = save_work(self.member.study, self.user, pk, work)
        except Stale as error:
            return stale_response(error, {"labels": work.labels, "marks": work.marks})
        return Response(_SAVED.to_representation(saved))


class AssignmentEvidence(_OwnAssignment):
    roles = {"GET": _ANNOTATOR}
    pagination_class = None

    @extend_schema(
        operation_id="get_assignment_evidence",
        summary="Find where to look in the source",
        parameters=[contents.EvidenceQuerySerializer],
        responses=contents.EvidenceSerializer(many=True),
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.evidence(self.assignment(pk).item.summary_id)
