"""The view that every route of a study starts from."""

from collections.abc import Mapping
from typing import Any, cast

from rest_framework.exceptions import MethodNotAllowed
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, CharField, ValidationError

from annotation.models import Role, User
from annotation.queries.access import Member, require_role
from annotation.queries.consistency import consistent_read
from pipeline.errors import NehrError
from pipeline.languages import language_code


class SiteView(GenericAPIView[Any]):
    """Open to anyone who is signed in."""

    permission_classes = [IsAuthenticated]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @consistent_read()
    def paginated(self, rows: Any, serializer: type[BaseSerializer[Any]]) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(serializer(page, many=True).data)


class StudyView(SiteView):
    """Each method admits only the roles that `roles` lists for it."""

    roles: Mapping[str, tuple[Role, ...]] = {}
    member: Member

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        method = request.method or ""
        if method not in self.roles:
            raise MethodNotAllowed(method)
        self.member = require_role(self.user, self.kwargs["slug"], *self.roles[method])


class FileView(StudyView):
    """The route and its parameters decide what kind of file is sent, whatever `Accept` says."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


class LanguageField(CharField):
    def __init__(self) -> None:
        help_text = "Of the documents that state none, such as fr. By default it is detected."
        super().__init__(default="", allow_blank=True, max_length=100, help_text=help_text)

    def to_internal_value(self, data: Any) -> str:
        try:
            return language_code(super().to_internal_value(data))
        except NehrError as error:
            raise ValidationError(str(error)) from None


def validated(serializer: type[BaseSerializer[Any]], data: Any) -> Any:
    parsed = serializer(data=data)
    parsed.is_valid(raise_exception=True)
    return parsed.validated_data
