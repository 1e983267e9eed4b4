"""The API's one error shape: `{"error": {"code", "message", "fields"}}`."""

from collections.abc import Iterator
from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Reshapes DRF's own refusals. Ours go on to the middleware, which pages share."""
    from rest_framework.views import exception_handler  # It reads the settings that name us.

    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, ValidationError):
        fields = dict(_flatten(response.data))
        message = " ".join(f"{name}: {cause}" if name else cause for name, cause in fields.items())
        response.data = {"error": {"code": "invalid", "message": message, "fields": fields}}
    else:
        detail = response.data["detail"]
        code = "forbidden" if detail.code == "permission_denied" else detail.code
        response.data = {"error": {"code": code, "message": str(detail)}}
    return response


def _flatten(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and all(isinstance(part, str) for part in detail):
        if detail:
            yield path, " ".join(detail)
    elif isinstance(detail, dict | list):
        for key, part in detail.items() if isinstance(detail, dict) else enumerate(detail):
            inner = path if key == "non_field_errors" else f"{path}.{key}".lstrip(".")
            yield from _flatten(part, inner)
    else:
        yield path, str(detail)
