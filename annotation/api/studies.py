"""Studies and their settings."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions import studies
from annotation.api.base import SiteView, StudyView, validated
from annotation.formats.errors import located
from annotation.formats.terms import checked_terms
from annotation.models import Role, Study
from annotation.queries.access import require_site_admin, visible_studies


class StudySerializer(serializers.ModelSerializer[Study]):
    terms = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Words and phrases that later runs count as entities.",
    )

    class Meta:
        model = Study
        fields = ["slug", *studies.SETTINGS, "created_at"]
        read_only_fields = ["slug"]

    def validate_terms(self, terms: list[str]) -> list[str]:
        with located("terms"):
            return list(checked_terms(terms))


class NewStudySerializer(serializers.Serializer[Any]):
    slug = serializers.SlugField(max_length=100)
    title = serializers.CharField(max_length=200, required=False)


class Studies(SiteView):
    @extend_schema(
        operation_id="list_studies",
        summary="List your studies",
        tags=["studies"],
        responses=StudySerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        return self.paginated(visible_studies(self.user), StudySerializer)

    @extend_schema(
        operation_id="create_study",
        summary="Create a study (site admins)",
        tags=["studies"],
        request=NewStudySerializer,
        responses={201: StudySerializer},
    )
    def post(self, request: Request) -> Response:
        require_site_admin(self.user)
        study = studies.create_study(**validated(NewStudySerializer, request.data))
        return Response(StudySerializer(study).data, status.HTTP_201_CREATED)


@extend_schema(tags=["studies"])
class OneStudy(StudyView):
    roles = {"GET": tuple(Role), "PATCH": (Role.ADMIN,), "DELETE": (Role.ADMIN,)}
    serializer_class = StudySerializer

    @extend_schema(operation_id="get_study", summary="Read a study's settings")
    def get(self, request: Request, slug: str) -> Response:
        return Response(StudySerializer(self.member.study).data)

    @extend_schema(operation_id="change_study", summary="Change a study's settings")
    def patch(self, request: Request, slug: str) -> Response:
        changes = StudySerializer(data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        studies.change_study(self.member.study, **changes.validated_data)
        return self.get(request, slug)

    @extend_schema(
        operation_id="delete_study",
        summary="Delete a study with all its labels",
        parameters=[OpenApiParameter("confirm", required=True, description="The slug again.")],
    )
    def delete(self, request: Request, slug: str) -> Response:
        studies.delete_study(self.member.study, request.query_params.get("confirm", ""))
        return Response(status=status.HTTP_204_NO_CONTENT)
