"""What happens around every request."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from annotation.queries.consistency import closing_cursors
from annotation.runtime.database import OUTAGES, unavailable
from annotation.views.errors import explain
from pipeline.errors import NehrError

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def close_cursors(get_response: Handler) -> Handler:
    """A thread keeps its connection for the next request, which must find nothing open on it."""
    return closing_cursors()(get_response)


def security_headers(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", _CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return respond


class ExplainErrors(MiddlewareMixin):
    """Turns refusals and database outages into replies that say what happened."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL would fail on it in any lookup.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return explain(request, NehrError("An address can't hold a NUL character."))
        if request.path == "/healthz":
            return None
        try:
            bool(request.user)  # Read the session here, where an outage can be explained.
        except OUTAGES as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OUTAGES):
            error = unavailable(error)
            logger.error("%s", error)
        return explain(request, error) if isinstance(error, NehrError) else None
