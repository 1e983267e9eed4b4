"""What a test needs of the machine: a reason to skip at home, and a failure in CI."""

import os

import pytest


def need(present, reason):
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI requires this test, which {reason}")
    pytest.skip(reason)


def shared_postgresql():
    """The address of a running server. Use a database of your own on it, and never stop it."""
    import psycopg

    url = os.environ.get("NEHR_TEST_POSTGRESQL", "postgresql://127.0.0.1:5432/postgres")
    try:
        psycopg.connect(url, connect_timeout=3).close()
    except psycopg.OperationalError:
        need(False, "needs postgresql: start it, or set NEHR_TEST_POSTGRESQL")
    return url
