"""Real workers, brokers and databases, killed or taken away in mid-job."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

import kombu
import psutil
import psycopg
import pytest
from django.db import transaction

from annotation import broker as messages
from annotation.actions.runs import cancel_run
from annotation.models import Job, Worker
from annotation.queries.runs import progress_of, why_waiting
from tests.support.jobs import add_document, import_summary, start_scoring, states
from tests.support.needs import need, service_url
from tests.support.proxy import Proxy
from tests.support.site import free_port, wait_for

# ROUGE against this takes about 50 ms a summary, which makes a job as slow as a test needs.
LONG = " ".join(f"w{number}" for number in range(450))
SLOW, ENDLESS = 30, 1500
FAST_LEASE = {"NEHR_LEASE_SECONDS": "5", "OMP_NUM_THREADS": "1"}

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def lab(shared_site):
    shared_site.env |= FAST_LEASE
    return shared_site


def add_work(study, *sizes):
    """One document for each size, with that many summaries that need no model."""
    with transaction.atomic():
        for size in sizes:
            document = add_document(study, reference=LONG)
            for number in range(size):
                import_summary(document, f"Oslo {number} {LONG}", spans=[(0, 4)])


def running(**conditions):
    return wait_for(Job.objects.filter(state="running", **conditions).first, "a job to start")


def pid_of(job):
    return int(job.worker.rpartition(":")[2])


def gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def assert_finishes(run):
    wait_for(lambda: not progress_of(run).left, "the run to end")
    assert set(states(run)) == {"done"}
    assert not run.study.summaries.filter(run=None).exclude(nehr=0, rouge1__gt=0).exists()


def file_broker(folder):
    path = folder / "broker.sqlite3"

    @contextlib.contextmanager
    def restart():
        path.unlink()
        yield

    yield SimpleNamespace(url=f"sqla+sqlite:///{path}", restart=restart)


def redis_broker(folder):
    need(shutil.which("redis-server"), "needs redis-server")
    port, servers = free_port(), []

    def start():
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(folder)]
        server = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        servers.append(server)

    @contextlib.contextmanager
    def restart():
        servers[-1].kill()
        servers[-1].wait()
        yield
        start()

    start()
    yield SimpleNamespace(url=f"redis://127.0.0.1:{port}/0", restart=restart)
    servers[-1].kill()
    servers[-1].wait()


def rabbitmq_broker(_):
    url, queue = service_url("rabbitmq"), f"nehr-test-{uuid.uuid4().hex}"

    def delete_queue():
        with kombu.Connection(url) as connection:
            connection.default_channel.queue_delete(queue)
            connection.default_channel.exchange_delete(queue)

    @contextlib.contextmanager
    def restart():
        with proxy.outage():
            delete_queue()
            yield

    with contextlib.closing(Proxy(url, 5672)) as proxy:
        yield SimpleNamespace(url=proxy.url, restart=restart, queue=queue)
    delete_queue()


@pytest.fixture(params=[file_broker, redis_broker, rabbitmq_broker], ids=lambda f: f.__name__)
def broker(request, lab, settings, tmp_path):
    """A broker of the test's own, which both the test and its workers use."""
    with contextlib.contextmanager(request.param)(tmp_path) as broker:
        lab.env["NEHR_BROKER_URL"] = settings.NEHR_BROKER_URL = broker.url
        lab.env["NEHR_QUEUE"] = settings.NEHR_QUEUE = getattr(broker, "queue", "nehr")
        messages.celery_app.cache_clear()
        yield broker
        lab.close()
    messages.celery_app.cache_clear()


def test_a_killed_workers_job_goes_to_another_and_extra_messages_do_nothing(lab, broker, study):
    add_work(study, SLOW, 1, 1, 1)
    run = start_scoring(study)
    lab.start("worker")
    lab.start("worker")
    victim = running(document__key="d1")

    os.kill(pid_of(victim), signal.SIGKILL)
    messages.send_messages(20)

    assert_finishes(run)
    again = run.jobs.get(pk=victim.pk)
    assert again.worker != victim.worker
    assert list(run.jobs.order_by("pk").values_list("attempts", flat=True)) == [2, 1, 1, 1]


def test_a_run_outlives_a_broker_that_restarts_empty(lab, broker, study):
    add_work(study, SLOW, 1, 1)
    run = start_scoring(study)
    worker = lab.start("worker")
    running(document__key="d1")

    with broker.restart():
        wait_for(lambda: states(run)[0] == "done", "the job in hand to end")
        if not broker.url.startswith("sqla"):  # A lost file is made again at once.
            wait_for(lambda: run.refresh_from_db() or run.broker_error, "the run to say why")
            assert "can't be reached" in why_waiting(run, progress_of(run))

    assert_finishes(run)
    assert worker.poll() is None
    assert "Traceback" not in worker.log.read_text()


def test_a_frozen_worker_that_wakes_after_its_lease_doubles_nothing(lab, study, tiny):
    lab.env["NEHR_PRESETS"] = tiny.presets
    add_document(study)
    frozen = lab.start("worker")
    wait_for(Worker.objects.exists, "the worker")
    command = lab.start("run", study.slug, "--preset", "tiny")
    running()

    with transaction.atomic():  # So that it can't freeze while it has SQLite's write lock.
        frozen.send_signal(signal.SIGSTOP)
        wait_for(lambda: psutil.Process(frozen.pid).status() == "stopped", "it to freeze")
    assert command.wait(timeout=180) == 0, command.log.read_text()
    frozen.send_signal(signal.SIGCONT)

    wait_for(lambda: "given to another worker" in frozen.log.read_text(), "it to notice")
    assert study.summaries.count() == 12


def test_a_document_that_kills_every_worker_fails_alone(lab, study):
    add_work(study, ENDLESS // 10, 1)
    command = lab.start("run", study.slug, "--score-only")

    for attempt in (1, 2, 3):
        os.kill(pid_of(running(document__key="d1", attempts=attempt)), signal.SIGKILL)

    assert command.wait(timeout=120) == 1
    assert states(study.runs.get()) == ["failed", "done"]
    assert "d1: Its worker died or fell silent on each of 3 attempts" in command.log.read_text()


def test_after_nehr_run_is_killed_its_worker_ends_and_the_same_command_finishes(lab, study):
    add_work(study, 1, SLOW)
    shadow = lab.home / "pipeline"
    shadow.mkdir()
    (shadow / "__init__.py").write_text("raise SystemExit('The wrong pipeline was imported.')")
    command = lab.start("run", study.slug, "--score-only")
    child = pid_of(running(document__key="d2"))

    command.kill()

    wait_for(lambda: gone(child), "the orphan to end", seconds=30)
    assert (states(study.runs.get()), Worker.objects.count()) == (["done", "queued"], 0)
    assert lab.nehr("run", study.slug, "--score-only").stdout == "Run 1: 2 of 2 done.\n"


def test_a_run_outlives_the_server_and_its_worker_killed_together(lab, study):
    add_work(study, SLOW, 1)
    run = start_scoring(study)
    server = lab.up()
    running(document__key="d1")

    os.killpg(server.pid, signal.SIGKILL)
    server.wait()
    lab.up()

    assert_finishes(run)


def test_cancel_stops_a_job_in_hand_and_frees_its_worker(lab, study):
    add_work(study, ENDLESS)
    run = start_scoring(study)
    worker = lab.start("worker")
    running()

    cancel_run(run)

    wait_for(lambda: "cancelled" in worker.log.read_text(), "the worker to stop", seconds=20)
    assert not study.summaries.filter(scored=True).exists()
    worker.terminate()
    assert (worker.wait(timeout=30), Worker.objects.count()) == (0, 0)


def test_a_job_past_its_deadline_fails_with_the_setting_to_raise(lab, study):
    add_work(study, ENDLESS // 10)
    lab.env["NEHR_JOB_SECONDS"] = "1"

    result = lab.nehr("run", study.slug, "--score-only", fails=True)

    assert "d1: It took over 1 seconds. Raise NEHR_JOB_SECONDS" in result.stderr


def test_a_run_outlives_a_database_that_is_briefly_away(site, postgresql_url, tmp_path):
    entities = [{"start": 0, "end": 4}]
    rows = [
        {"id": key, "source": "Oslo", "reference": LONG, "summary": f"Oslo {number} {LONG}"}
        for key, size in (("slow", SLOW), ("quick", 1))
        for number in range(size)
    ]
    file = Path(tmp_path, "rows.json")
    file.write_text(json.dumps([row | {"entities": entities} for row in rows]))

    def count(where):
        with psycopg.connect(postgresql_url) as direct:
            return direct.execute(f"SELECT count(*) FROM annotation_{where}").fetchone()[0]

    with contextlib.closing(Proxy(postgresql_url, 5432)) as proxy:
        site.env |= FAST_LEASE | {"NEHR_DATABASE_URL": proxy.url}
        site.nehr("import", "ferries", file)
        command = site.start("run", "ferries", "--score-only")
        wait_for(lambda: count("job WHERE state = 'running'"), "a job to start")
        with proxy.outage():
            time.sleep(6)  # Longer than the lease.
        assert command.wait(timeout=120) == 0, command.log.read_text()

    assert count("summary WHERE nehr = 0") == count("entity") == SLOW + 1
    assert "The database can't be used" in command.log.read_text()
    assert "Traceback" not in command.log.read_text()
