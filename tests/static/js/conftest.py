from threading import get_ident

import pytest
from django.core.signals import request_finished, request_started
from pytest_django.live_server_helper import LiveServer

from tests.support.browser import wait_until_quiet
from tests.support.site import wait_for
from tests.support.workbench import has_work


@pytest.fixture(scope="module")
def threaded_server(django_db_setup):
    """It starts much faster than `nehr up`. Tests that kill the server use that instead."""
    server = LiveServer("127.0.0.1")
    yield server
    server.stop()


@pytest.fixture
def server(transactional_db, threaded_server):
    """Before `open_page`, so that a closed page's requests end before the tables are emptied."""
    serving = set()
    receivers = {
        request_started: lambda **_: serving.add(get_ident()),
        request_finished: lambda **_: serving.discard(get_ident()),
    }
    for signal, receiver in receivers.items():
        signal.connect(receiver)
    yield threaded_server
    wait_for(lambda: not serving, "the last requests")
    for signal, receiver in receivers.items():
        signal.disconnect(receiver)


@pytest.fixture
def open_editor(server, open_page):
    """`open_editor(user, "label")`: that page, once it has its first item and asks for no more."""

    def open_editor(user, tab="label", site=server, **options):
        page = open_page(site, user, **options)
        page.goto(f"/studies/ferries/{tab}/")
        has_work(page)
        wait_until_quiet(page)
        return page

    return open_editor
