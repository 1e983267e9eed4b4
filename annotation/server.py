"""The web server behind `nehr up`."""

import gc
import ipaddress
import socket
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.channel import HTTPChannel

from annotation.formats.limits import UPLOAD_BYTES
from annotation.memory import return_freed_memory
from pipeline.errors import NehrError

_THREADS = 8
_FORM_OVERHEAD_BYTES = 2**20


class _PatientChannel(HTTPChannel):
    """Waits for a thread that is sending, where waitress would poll it and starve it of the GIL."""

    def writable(self) -> bool:
        if not super().writable():
            return False
        with self.outbuf_lock:
            return super().writable()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise NehrError(
            f"Can't listen on {host}, port {port}: {cause}. Choose others with --host and --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    """Where a browser finds it."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(listener: socket.socket) -> Any:
    return_freed_memory()
    options: dict[str, Any] = {}
    host = listener.getsockname()[0]
    if settings.NEHR_URL:
        options["trusted_proxy"] = settings.NEHR_TRUSTED_PROXY
        options["trusted_proxy_headers"] = {"x-forwarded-for", "x-forwarded-proto"}
    else:
        # Opened to a network with no NEHR_URL, the site can't know its own names.
        settings.ALLOWED_HOSTS.append(host if ipaddress.ip_address(host).is_loopback else "*")
    application = get_wsgi_application()
    get_resolver().check()  # Loads every view now, so that the first visitor doesn't wait.
    gc.freeze()  # Or each full collection would walk all that, while every request waits.
    server: Any = waitress.create_server(
        application,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=500,
        max_request_body_size=UPLOAD_BYTES + _FORM_OVERHEAD_BYTES,
        ident="nehr",
        **options,
    )
    server.channel_class = _PatientChannel
    return server
