"""The site behind an HTTPS proxy and beside its database, as the deployment page sets it up."""

import http.client
import os
import socket
import sys

import pytest
from django.db.utils import ConnectionHandler

from annotation.runtime import environment


def get(site, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("GET", path, headers={"Host": "nehr.example.org", **headers})
    response = connection.getresponse()
    connection.close()
    return response


def test_djangos_deployment_check_is_clean(site):
    site.env["NEHR_URL"] = "https://nehr.example.org"
    assert "no issues" in site.nehr("check", "--deploy", "--fail-level", "WARNING").stdout


def test_only_what_the_proxy_got_over_https_is_served(started_site):
    site = started_site
    site.env["NEHR_URL"] = "https://nehr.example.org"
    assert "https://nehr.example.org/join/" in site.up("--no-worker").log.read_text()
    assert get(site, "/sign-in/").headers["Location"] == "https://nehr.example.org/sign-in/"

    secure = {"X-Forwarded-Proto": "https"}
    page = get(site, "/sign-in/", **secure)
    assert page.status == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert get(site, "/sign-in/", Host="other.example.org", **secure).status == 400


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's socket options")
def test_database_host_that_falls_silent_is_given_up_after_a_minute(
    own_postgresql, monkeypatch, tmp_path, django_db_blocker
):
    monkeypatch.setenv("NEHR_DATABASE_URL", own_postgresql.url)
    database = ConnectionHandler({"default": environment.database(tmp_path)})["default"]
    names = ("KEEPIDLE", "KEEPINTVL", "KEEPCNT", "USER_TIMEOUT")

    with (
        django_db_blocker.unblock(),
        database.temporary_connection(),
        socket.socket(fileno=os.dup(database.connection.fileno())) as wire,
    ):
        idle, interval, count, unacknowledged = (
            wire.getsockopt(socket.IPPROTO_TCP, getattr(socket, f"TCP_{name}")) for name in names
        )

    assert idle + interval * count == unacknowledged / 1000 == 60
