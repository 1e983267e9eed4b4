"""Refusals. Pages, the API and commands each turn them into a reply in one place."""

from http import HTTPStatus

from pipeline.errors import NehrError


class NotFound(NehrError):
    code = "not_found"


class Forbidden(NehrError):
    code = "forbidden"


class Conflict(NehrError):
    """The request is sound, but what is stored doesn't allow it now."""

    code = "conflict"


class Unavailable(NehrError):
    """The database, the disk or the broker failed; trying again may work."""

    code = "unavailable"


_STATUSES = {
    NotFound: HTTPStatus.NOT_FOUND,
    Forbidden: HTTPStatus.FORBIDDEN,
    Conflict: HTTPStatus.CONFLICT,
    Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
}


def http_status(error: NehrError) -> HTTPStatus:
    statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(statuses, HTTPStatus.BAD_REQUEST)
