"""The check in front of every page of a study."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_http_methods

from annotation.models import Role, User
from annotation.queries.access import require_role

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    """The middleware lets nobody else reach a view that doesn't opt out."""
    return cast(User, request.user)


def study_page(*roles: Role, methods: tuple[str, ...] = ("GET",)) -> Callable[[View], View]:
    """Admits any of the roles, and calls `view(request, member, …)` in place of the slug."""

    def decorate(view: View) -> View:
        @require_http_methods(methods)
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            member = require_role(signed_in(request), slug, *roles)
            request.member = member  # type: ignore[attr-defined]  # For the navigation.
            return view(request, member, **arguments)

        return checked

    return decorate
