"""Draws: preview, make, list and take back."""

from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.samples import draw_sample, take_back_sample
from annotation.api.base import StudyView, validated
from annotation.models import Role, Sample, Study
from annotation.queries.samples import (
    named_detectors,
    numbered_sample,
    past_samples,
    preview_sample,
)
from annotation.run_settings import MAX_SEED
from annotation.sampling.plan import DEFAULT_ANNOTATORS, MAX_ANNOTATORS, Design, Plan
from annotation.sampling.preview import Preview


def _names(help_text: str) -> serializers.ListField:
    name = serializers.CharField(max_length=255, trim_whitespace=False)
    return serializers.ListField(child=name, max_length=100, default=list, help_text=help_text)


class PlanSerializer(serializers.Serializer[Any]):
    design = serializers.ChoiceField(
        list(map(str, Design)), required=False, help_text="By default all or, with n, random."
    )
    selectors = _names("With no selector and no system, the design's usual ones are taken.")
    systems = _names("Imported systems.")
    n = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SEED,
        allow_null=True,
        default=None,
        help_text="Summaries or, if paired, documents. Null takes all that are eligible.",
    )
    annotators = serializers.IntegerField(
        min_value=1,
        max_value=MAX_ANNOTATORS,
        allow_null=True,
        default=DEFAULT_ANNOTATORS,
        help_text="For each item. Null is every annotator.",
    )
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)
    run = serializers.IntegerField(
        min_value=1,
        max_value=MAX_SEED,
        allow_null=True,
        default=None,
        help_text="Null: the latest.",
    )
    detectors = _names("For hard cases. By default, all that scored the summaries.")


class SampleSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    design = serializers.CharField()
    systems = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        source="parameters.systems",
        default=list,
        help_text="The selectors and systems that were asked for.",
    )
    run = serializers.IntegerField(source="run.number", allow_null=True)
    seed = serializers.IntegerField()
    eligible = serializers.IntegerField(help_text="Summaries or, if paired, documents.")
    drawn = serializers.IntegerField(source="parameters.drawn", allow_null=True)
    items = serializers.IntegerField(source="item_count")
    finished = serializers.IntegerField(source="finished_count")
    worked_on = serializers.BooleanField(help_text="If so, it can't be taken back.")
    created_at = serializers.DateTimeField()


class DrawSerializer(serializers.Serializer[Any]):
    sample = SampleSerializer(allow_null=True, help_text="Null where nothing was stored.")
    eligible = serializers.IntegerField(help_text="Summaries or, if paired, documents.")
    items = serializers.IntegerField(help_text="The new ones.")
    entities = serializers.IntegerField(help_text="To label, in the new items.")
    systems = serializers.DictField(
        child=serializers.IntegerField(), help_text="The new items of each selector and system."
    )
    refusal = serializers.CharField(allow_null=True, help_text="Why it can't be drawn.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="For people.")


class Samples(StudyView):
    roles = {"GET": (Role.RESEARCHER,), "POST": (Role.ADMIN,)}

    @extend_schema(
        summary="List the draws", operation_id="list_samples", responses=SampleSerializer(many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.paginated(past_samples(self.member.study), SampleSerializer)

    @extend_schema(
        summary="Put summaries up for annotation",
        description="Answers 201 for a new draw, and 200 where there was nothing to add.",
        operation_id="draw_sample",
        request=PlanSerializer,
        responses={200: DrawSerializer, 201: DrawSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        study = self.member.study
        sample, preview = draw_sample(study, _plan(study, request))
        if sample is None:
            return _described(preview)
        return _described(preview, numbered_sample(study, sample.number))


class SamplePreview(StudyView):
    roles = {"POST": (Role.ADMIN,)}

    @extend_schema(
        summary="See what a draw would put up, storing nothing",
        operation_id="preview_sample",
        request=PlanSerializer,
        responses=DrawSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        study = self.member.study
        return _described(preview_sample(study, _plan(study, request)))


class OneSample(StudyView):
    roles = {"GET": (Role.RESEARCHER,), "DELETE": (Role.ADMIN,)}

    @extend_schema(summary="Read a draw", operation_id="get_sample", responses=SampleSerializer)
    def get(self, request: Request, slug: str, number: int) -> Response:
        return Response(SampleSerializer(numbered_sample(self.member.study, number)).data)

    @extend_schema(
        summary="Take back a draw that nobody has worked on",
        operation_id="take_back_sample",
        responses={204: None},
    )
    def delete(self, request: Request, slug: str, number: int) -> Response:
        take_back_sample(self.member.study, number)
        return Response(status=HTTPStatus.NO_CONTENT)


def _plan(study: Study, request: Request) -> Plan:
    given = validated(PlanSerializer, request.data)
    return Plan(
        design=Design(given.get("design") or Design.implied_by(given["n"])),
        selectors=tuple(given["selectors"]),
        systems=tuple(given["systems"]),
        detectors=named_detectors(study, given["detectors"]),
        **{name: given[name] for name in ("n", "annotators", "seed", "run")},
    )


def _described(preview: Preview, sample: Sample | None = None) -> Response:
    draw = {
        "sample": sample,
        "eligible": preview.draw.eligible,
        "items": preview.items,
        "entities": preview.entities,
        "systems": preview.by_system,
        "refusal": preview.refusal,
        "notes": list(filter(None, [preview.scope, preview.nothing_new, *preview.notes])),
    }
    return Response(DrawSerializer(draw).data, HTTPStatus.CREATED if sample else HTTPStatus.OK)
