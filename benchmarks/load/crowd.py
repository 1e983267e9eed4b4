"""Fifty annotators, each saving once a second, while a worker writes."""

import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import quantiles
from urllib.parse import urlsplit

from benchmarks.load import seeding
from benchmarks.load.nehr_site import Annotator, Nehr, running_nehr, study_path
from benchmarks.load.servers import Refused, wait_until
from benchmarks.load.workload import Depth, Row
from benchmarks.synthetic import ENTITIES_A_SUMMARY

ANNOTATORS = 50
_STUDY = "crowd"
_GIVE_UP_SECONDS = 30


@dataclass(frozen=True, slots=True)
class CrowdResult:
    saves: int
    errors: list[str]
    lost: int
    """Labels that were acknowledged and are not stored."""
    median_seconds: float
    p95_seconds: float
    jobs_written: int


@dataclass(slots=True)
class _Diary:
    waits: list[float] = field(default_factory=list)
    acknowledged: set[tuple[int, int]] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)


def measure_crowd(rows: Sequence[Row], seconds: int, database_url: str = "") -> CrowdResult:
    with running_nehr(database_url=database_url) as site:
        site.run(seeding.add_open_study, _STUDY, len(rows), 3)
        team = site.annotators(_STUDY, ANNOTATORS, keep_alive=True)
        _keep_the_worker_writing(site, rows)
        jobs_before, _ = site.run(seeding.job_counts)
        diaries = _work_together(team, seconds)
        jobs, failed = site.run(seeding.job_counts)
        stored = site.run(seeding.stored_labels, _STUDY)
    if jobs == len(rows):
        raise SystemExit("The worker ran out of jobs. Give more --items, or fewer --seconds.")
    waits = [wait for diary in diaries for wait in diary.waits]
    percentiles = quantiles(waits, n=100)
    return CrowdResult(
        saves=len(waits),
        errors=[error for diary in diaries for error in diary.errors] + ["A job failed."] * failed,
        lost=sum(len(diary.acknowledged - stored) for diary in diaries),
        median_seconds=percentiles[49],
        p95_seconds=percentiles[94],
        jobs_written=jobs - jobs_before,
    )


@contextmanager
def new_database(server_url: str) -> Iterator[str]:
    import psycopg

    name = f"nehr_benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _keep_the_worker_writing(site: Nehr, rows: Sequence[Row]) -> None:
    """Given entities need no model, so it writes far more often than one that generates."""
    backlog = site.new_study("backlog")
    site.upload(backlog, site.encode(rows, Depth.ENTITIES))
    site.admin.call("POST", f"{study_path(backlog)}/runs/", {"score_only": True})
    wait_until(lambda: any(site.run(seeding.job_counts)), "the first job")


def _work_together(team: Sequence[Annotator], seconds: int) -> list[_Diary]:
    start = time.perf_counter() + 1
    with ThreadPoolExecutor(len(team)) as threads:
        return list(
            threads.map(
                # They arrive one by one, so that they don't all finish their items in one second.
                lambda n: _work(team[n], start + n / len(team) + n % ENTITIES_A_SUMMARY, seconds),
                range(len(team)),
            )
        )


def _work(annotator: Annotator, start: float, seconds: int) -> _Diary:
    """A save is timed from when it was due, so that a server which falls behind can't hide it."""
    diary, assignment = _Diary(), 0
    unlabelled: list[int] = []
    for due in (start + second for second in range(seconds)):
        try:
            if not unlabelled:
                _sleep_until(due - 1)
                view = annotator.take_next()
                assignment, unlabelled = view["id"], [entity["id"] for entity in view["entities"]]
                annotator.fetch_evidence(assignment)
            _sleep_until(due)
            annotator.save(assignment, unlabelled[:1], done=len(unlabelled) == 1)
            diary.acknowledged.add((assignment, unlabelled.pop(0)))
        except (Refused, OSError) as error:
            diary.errors.append(str(error))
        diary.waits.append(time.perf_counter() - due)
        if diary.waits[-1] > _GIVE_UP_SECONDS:
            diary.errors.append(f"An annotator gave up, {_GIVE_UP_SECONDS} seconds behind.")
            break
    return diary


def _sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.perf_counter()))
