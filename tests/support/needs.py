"""What a test needs of the machine: a reason to skip at home, and a failure in CI."""

import os
import socket
from urllib.parse import urlsplit

import pytest

SERVICES = {
    "postgresql": os.environ.get("NEHR_TEST_POSTGRESQL", "postgresql://127.0.0.1:5432/postgres"),
    "redis": os.environ.get("NEHR_TEST_REDIS", "redis://127.0.0.1:6379/0"),
    "rabbitmq": os.environ.get("NEHR_TEST_RABBITMQ", "amqp://guest:guest@127.0.0.1:5672//"),
}


def need(present, reason):
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI requires this test, which {reason}")
    pytest.skip(reason)


def service_url(name):
    """The address of a running service. Use a database or queue of your own on it."""
    url = SERVICES[name]
    need(_answers(name, url), f"needs {name}: start it, or set NEHR_TEST_{name.upper()}")
    return url


def _answers(name, url):
    import psycopg

    parts = urlsplit(url)
    try:
        if name == "postgresql":
            psycopg.connect(url, connect_timeout=3).close()  # It must let us in, too.
        else:
            socket.create_connection((parts.hostname, parts.port), timeout=3).close()
    except (OSError, psycopg.OperationalError):
        return False
    return True
