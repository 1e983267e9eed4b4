"""Everyone's answers, and verdicts on them."""

from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.workbench.exposure import record_exposure
from annotation.actions.workbench.history import Stale
from annotation.actions.workbench.verdicts import accept_majorities, adjudicable_item, save_verdicts
from annotation.api.base import validated
from annotation.api.workbench import contents
from annotation.api.workbench.base import WorkbenchView, stale_response
from annotation.api.workbench.contents import MOST_EDITS, whole_number
from annotation.models import Role, Summary
from annotation.queries.consistency import consistent_read
from annotation.queries.workbench.disputes import DisputeFilter, Show, Standing, disputes
from annotation.queries.workbench.item_review import item_review, listed
from annotation.records.edits import VerdictEdit

_ADJUDICATOR = (Role.ADJUDICATOR,)


class DisputeFilterSerializer(serializers.Serializer[Any]):
    show = serializers.ChoiceField([*map(str, Show)], default=Show.DISPUTED.value)
    standing = serializers.ChoiceField([*map(str, Standing)], default=Standing.OPEN.value)
    annotator = serializers.CharField(
        default="", allow_blank=True, max_length=150, help_text="Only what this person labelled."
    )

    def validate(self, attrs: Any) -> DisputeFilter:
        return DisputeFilter(Show(attrs["show"]), Standing(attrs["standing"]), attrs["annotator"])


class DisputeSerializer(serializers.Serializer[Any]):
    entity = serializers.IntegerField()
    item = serializers.IntegerField()
    text = serializers.CharField()
    answers = contents.AnswerSerializer(many=True)
    settled = serializers.BooleanField(help_text="It has a verdict that is not outdated.")


class GivenAnswerSerializer(serializers.Serializer[Any]):
    annotator = serializers.CharField()
    suggested = serializers.BooleanField()
    content = contents.LabelContentSerializer()


class PastChangeSerializer(serializers.Serializer[Any]):
    author = serializers.CharField()
    is_verdict = serializers.BooleanField()
    at = serializers.DateTimeField()
    content = serializers.JSONField(allow_null=True)


@extend_schema_serializer(component_name="DocketEntity")
class ReviewEntitySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    span = contents.SpanSerializer()
    added = serializers.BooleanField()
    answers = GivenAnswerSerializer(many=True)
    basis = serializers.IntegerField(help_text="Send it back with a verdict.")
    version = serializers.IntegerField(help_text="Of the verdict.")
    content = contents.VerdictContentSerializer(allow_null=True, help_text="The verdict.")
    outdated = serializers.BooleanField(help_text="A label changed after the verdict.")
    history = PastChangeSerializer(many=True)
    support = serializers.FloatField(allow_null=True, help_text="Of its sentence, from 0 to 1.")


@extend_schema_serializer(component_name="Docket")
class ItemReviewSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    finished = serializers.BooleanField()
    source = serializers.CharField()  # type: ignore[assignment]  # Fields have a `source` too.
    summary = serializers.CharField()
    entities = ReviewEntitySerializer(many=True)
    dimmed = contents.dimmed()
    support = serializers.FloatField(allow_null=True, help_text="Of the summary, from 0 to 1.")


class ItemReviewQuerySerializer(serializers.Serializer[Any]):
    hide_names = serializers.BooleanField(default=False)


class VerdictEditSerializer(contents.EditSerializer):
    entity = whole_number()
    basis = whole_number(
        required=False, help_text="If a label has changed since, the verdict is flagged outdated."
    )
    content = contents.VerdictContentSerializer(allow_null=True, help_text="Null reopens it.")

    def validate(self, attrs: Any) -> VerdictEdit:
        return VerdictEdit(**attrs)


class VerdictsSerializer(serializers.Serializer[Any]):
    verdicts = serializers.ListField(
        child=VerdictEditSerializer(), default=list, max_length=MOST_EDITS
    )


class AcceptedSerializer(serializers.Serializer[Any]):
    accepted = serializers.IntegerField()


class Disputes(WorkbenchView):
    roles = {"GET": _ADJUDICATOR}

    @extend_schema(
        operation_id="list_disputes",
        summary="List the entities that need a verdict",
        description="Items that you still have to label yourself are left out.",
        parameters=[DisputeFilterSerializer],
        responses=DisputeSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        wanted = validated(DisputeFilterSerializer, request.query_params)
        entities = disputes(self.member.study, self.user, wanted).values_list("pk", flat=True)
        with consistent_read():
            page = listed(self.paginate_queryset(entities) or [])
        items = {dispute.item for dispute in page}
        record_exposure(self.user, Summary.objects.filter(item__in=items))
        return self.get_paginated_response(DisputeSerializer(page, many=True).data)


class Majorities(WorkbenchView):
    roles = {"POST": _ADJUDICATOR}

    @extend_schema(
        operation_id="accept_majorities",
        summary="Make the majority's answer the verdict, wherever there is none",
        request=DisputeFilterSerializer,
        responses=AcceptedSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        wanted = validated(DisputeFilterSerializer, request.data)
        return Response({"accepted": accept_majorities(self.member.study, self.user, wanted)})


class OneItemReview(WorkbenchView):
    roles = {"GET": _ADJUDICATOR, "PATCH": _ADJUDICATOR}

    @extend_schema(
        operation_id="get_item",
        summary="Get an item with everyone's answers, its verdicts and their history",
        parameters=[ItemReviewQuerySerializer],
        responses=ItemReviewSerializer,
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        options = validated(ItemReviewQuerySerializer, request.query_params)
        item = adjudicable_item(self.member.study, self.user, pk)
        with consistent_read():
            review = item_review(item, **options)
        record_exposure(self.user, Summary.objects.filter(item=item))
        return Response(ItemReviewSerializer(review).data)

    @extend_schema(
        operation_id="save_verdicts",
        summary="Record, change or reopen verdicts",
        description="All or nothing, and safe to send twice.",
        request=VerdictsSerializer,
        responses={204: None, 409: contents.StaleSerializer},
    )
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        sent = validated(VerdictsSerializer, request.data)
        response = Response(status=HTTPStatus.NO_CONTENT)
        try:
            save_verdicts(self.member.study, self.user, pk, sent["verdicts"])
        except Stale as error:
            response = stale_response(error, sent)
        # They know their own verdict, and a refusal shows the stored one.
        record_exposure(self.user, Summary.objects.filter(item=pk))
        return response


class ItemEvidence(WorkbenchView):
    roles = {"GET": _ADJUDICATOR}
    pagination_class = None

    @extend_schema(
        operation_id="get_item_evidence",
        summary="Find where to look in the source",
        parameters=[contents.EvidenceQuerySerializer],
        responses=contents.EvidenceSerializer(many=True),
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.evidence(adjudicable_item(self.member.study, self.user, pk).summary_id)
