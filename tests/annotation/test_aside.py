"""Reports are computed in a child of the web process."""

import os
import re
import signal
import sys

import psutil
import pytest
import requests

from annotation.actions.tokens import create_token
from annotation.aside import aside, child_for_heavy_work
from annotation.errors import Unavailable
from annotation.queries.reporting.report import ReportOptions, study_report
from tests.support.filled import fill
from tests.support.site import gone, wait_for


@pytest.fixture(autouse=True)
def settings_of_the_product(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "annotation.settings")


@pytest.fixture
def child():
    with child_for_heavy_work():
        yield


def test_command_needs_no_child():
    assert aside(os.getpid) == os.getpid()


def test_child_outlasts_an_error_and_what_is_printed(child):
    pid = aside(os.getpid)

    aside(print, "noise", flush=True)
    with pytest.raises(ValueError, match="invalid literal"):
        aside(int, "seven")

    assert aside(os.getpid) == pid != os.getpid()


def test_child_that_dies_fails_that_call_alone(child):
    pid = aside(os.getpid)

    with pytest.raises(Unavailable, match="too little memory"):
        aside(os.kill, pid, signal.SIGKILL)

    assert aside(abs, -7) == 7


def test_idle_child_ends_and_the_next_call_starts_another():
    with child_for_heavy_work(idle_seconds=0.2):
        first = aside(os.getpid)
        wait_for(lambda: not psutil.pid_exists(first), "the idle child to end")

        assert aside(os.getpid) != first


@pytest.mark.skipif(sys.platform != "linux", reason="lists a process's libraries")
def test_site_serves_the_same_report_without_loading_scikit_learn(shared_site, study, cast):
    fill(study, cast)
    server = psutil.Process(shared_site.up("--no-worker").pid)
    api = f"{shared_site.url}/api/v1/studies/ferries"
    token = {"Authorization": f"Bearer {create_token(cast.researcher, 'test')}"}

    report = requests.get(f"{api}/report/", headers=token)
    table = requests.get(f"{api}/report/?format=latex", headers=token)
    taken, again = (
        requests.post(f"{api}/snapshots/", json={"name": "a"}, headers=token) for _ in "12"
    )

    assert report.text == study_report(study, ReportOptions()).as_json()
    assert [reply.status_code for reply in (table, taken, again)] == [200, 201, 409]
    assert taken.json()["checksum"] == study.snapshots.get(name="a").checksum
    [child] = server.children()
    assert [loads_statistics(process) for process in (server, child)] == [False, True]

    server.kill()
    wait_for(lambda: gone(child.pid), "the orphan to end")


def loads_statistics(process):
    return any(re.search("/(sklearn|scipy)/", part.path) for part in process.memory_maps())
