"""A real PostgreSQL, killed or stopped while a worker stores its results."""

import contextlib
import select
import signal
import time

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from annotation.actions import scores
from annotation.backups.saving import back_up
from tests.support.jobs import add_document, import_summary, shorten_leases, start_scoring, work_off
from tests.support.services import Redis
from tests.support.site import wait_for

pytestmark = pytest.mark.django_db(transaction=True)

JOBS = "SELECT state, attempts FROM annotation_job ORDER BY id"


@pytest.fixture
def database(own_postgresql, site):
    with Redis() as broker:
        shorten_leases(site)
        site.env |= {"NEHR_DATABASE_URL": own_postgresql.url, "NEHR_BROKER_URL": broker.url}
        yield own_postgresql
        site.close()


def move_to(site):
    """The test database only holds what the site starts with."""
    site.nehr("restore", back_up(site.home / "start.gz").path)


def queue_scoring(site, study, documents):
    for _ in range(documents):
        import_summary(add_document(study), spans=[(0, 4)])
    start_scoring(study)
    move_to(site)


@contextlib.contextmanager
def half_written(database, start_working):
    """Holds a worker in the transaction that stores its results, between summary and entities."""
    with contextlib.closing(database.connect()) as holder:
        holder.execute("LOCK annotation_entity IN SHARE MODE")
        process = start_working()
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"
        wait_for(lambda: database.query(waiting), "a worker to store its results")
        yield process


@pytest.mark.once
def test_a_run_outlives_postgresql_killed_amid_its_results(site, database, study, tiny):
    site.env["NEHR_PRESETS"] = tiny.presets
    add_document(study)
    add_document(study)
    move_to(site)

    with half_written(database, lambda: site.start("run", "ferries", "--preset=tiny")) as command:
        database.kill()
    wait_for(lambda: "The database can't be used" in command.log.read_text(), "it to say so")
    database.start()

    assert command.wait(timeout=120) == 0, command.log.read_text()
    candidates = "SELECT count(*) FROM annotation_summary GROUP BY document_id"
    assert database.query(candidates) == [(12,), (12,)]
    assert "Traceback" not in command.log.read_text()


@pytest.mark.once
def test_a_stop_of_postgresql_that_outlasts_the_lease_costs_no_attempt(site, database, study):
    queue_scoring(site, study, documents=2)

    with half_written(database, lambda: site.start("worker")) as worker:
        [(lease_end,)] = database.query("SELECT max(lease_until) FROM annotation_job")
        database.stop()
    wait_for(lambda: timezone.now() > lease_end, "the lease to run out")
    database.start()

    wait_for(lambda: all(state == "done" for state, _ in database.query(JOBS)), "the run to end")
    assert database.query(JOBS) == [("done", 1)] * 2
    assert "Traceback" not in worker.log.read_text()


@pytest.mark.once
def test_a_worker_that_falls_silent_amid_its_results_keeps_no_lock(site, database, study):
    """To PostgreSQL, a machine that has lost its power or its network looks just like this."""
    queue_scoring(site, study, documents=1)

    with half_written(database, lambda: site.start("worker")) as frozen:
        frozen.send_signal(signal.SIGSTOP)
    site.start("worker")

    wait_for(lambda: database.query(JOBS) == [("done", 2)], "another worker to do it", seconds=60)
    frozen.send_signal(signal.SIGCONT)
    wait_for(lambda: "given to another worker" in frozen.log.read_text(), "it to notice")
    assert "Traceback" not in frozen.log.read_text()


def test_a_worker_that_wakes_cut_off_stores_its_results_again(study, settings, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite cuts nobody off")
    settings.NEHR_LEASE_SECONDS = 5
    import_summary(add_document(study), spans=[(0, 4)])
    run = start_scoring(study)

    def pause_until_cut_off(*arguments):
        monkeypatch.undo()
        connection.cursor().execute("SET LOCAL idle_in_transaction_session_timeout = 100")
        select.select([connection.connection], [], [], 60)
        scores.store_scores(*arguments)

    monkeypatch.setattr(scores, "store_scores", pause_until_cut_off)
    work_off()

    assert list(run.jobs.values_list("state", "attempts")) == [("done", 1)]
    assert study.summaries.get().nehr == 0


def test_a_worker_that_was_paused_for_long_still_tries_again(study, settings, monkeypatch):
    import_summary(add_document(study), spans=[(0, 4)])
    run, store, clock = start_scoring(study), scores.store_scores, time.monotonic

    def wake_late_and_cut_off(*_):
        monkeypatch.setattr(scores, "store_scores", store)
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 3 * settings.NEHR_LEASE_SECONDS)
        raise OperationalError("cut off")

    monkeypatch.setattr(scores, "store_scores", wake_late_and_cut_off)
    work_off()

    assert list(run.jobs.values_list("state", "attempts")) == [("done", 1)]
