import re
import signal
import socket
import stat
import urllib.request

import psutil
import pytest

from tests.support.site import wait_for


def printed_link(server):
    return wait_for(lambda: re.search(r"http://\S+", server.log.read_text()), "the link")[0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_stops_the_site_and_its_worker(started_site, stop):
    server = started_site.up()
    children = wait_for(psutil.Process(server.pid).children, "the worker")
    server.send_signal(stop)
    assert server.wait(timeout=60) == 0
    assert not any(child.is_running() for child in children)
    assert "Traceback" not in server.log.read_text()


def test_first_start_prints_a_setup_link_and_keeps_its_key_private(site):
    with urllib.request.urlopen(printed_link(site.up("--no-worker"))) as page:
        assert b"Set up the account" in page.read()
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert stat.S_IMODE((site.home / "secret_key").stat().st_mode) == 0o600


def test_invitations_point_to_where_the_site_runs(started_site):
    site = started_site
    site.up("--no-worker", "--demo")
    link = site.nehr("invite", "demo", "--role", "annotator").stdout
    assert re.fullmatch(rf"{site.url}/join/[\w-]+/\n", link)


def test_port_in_use_is_named(started_site):
    site = started_site
    with socket.create_server(("127.0.0.1", site.port)):
        error = site.nehr("up", "--port", site.port, fails=True).stderr
    assert f"port {site.port}" in error
    assert "--port" in error


def test_unknown_study_is_named(nehr):
    error = nehr("invite", "nowhere", "--role", "admin", fails=True).stderr
    assert error.startswith('There is no study "nowhere".')


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NEHR_DATABASE_URL", "mysql://lab:hunter2@127.0.0.1/nehr"),
        ("NEHR_URL", "nehr.example.org"),
        ("NEHR_LEASE_SECONDS", "soon"),
    ],
)
def test_bad_setting_is_named(site, name, value):
    site.env[name] = value
    error = site.nehr("invite", "demo", "--role", "admin", fails=True).stderr
    assert error.startswith(name)
    assert "hunter2" not in error
