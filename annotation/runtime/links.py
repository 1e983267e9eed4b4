"""Whole addresses, for links that are printed or passed on."""

from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotation.models import User

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def remember_address(address: str) -> None:
    """So that commands print links to where the site was last started."""
    _address_file().write_text(address)


def site_address(request: HttpRequest | None = None) -> str:
    if settings.NEHR_URL:
        return settings.NEHR_URL
    if request:
        return request.build_absolute_uri("/").rstrip("/")
    if _address_file().exists():
        return _address_file().read_text()
    return f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"


def is_local(address: str) -> bool:
    """Whether links to it work on this machine alone."""
    return urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1")


def join_link(secret: str, request: HttpRequest | None = None) -> str:
    return site_address(request) + reverse("join", args=[secret])


def reset_link(user: User, request: HttpRequest | None = None) -> str:
    """It stops working once the password changes or its owner signs in."""
    parts = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return site_address(request) + reverse("reset-password", args=parts)


def _address_file() -> Path:
    return settings.NEHR_HOME / "address"
