import pytest
from pytest_django.live_server_helper import LiveServer

from tests.support.workbench import has_work


@pytest.fixture(scope="module")
def server(django_db_setup):
    """In a thread, which starts much faster than `nehr up`. Tests that kill it use that instead."""
    server = LiveServer("127.0.0.1")
    yield server
    server.stop()


@pytest.fixture
def open_desk(transactional_db, server, open_page):
    """`open_desk(user, "label")`: that page, once its first item has come."""

    def open_desk(user, tab="label", site=server, **options):
        page = open_page(site, user, **options)
        page.goto(f"/studies/ferries/{tab}/")
        has_work(page)
        return page

    return open_desk
