"""The one Celery task, and the worker that runs it."""

import logging

from annotation.actions.runs import wake_workers
from annotation.broker import RUN_NEXT_JOB, celery_app
from annotation.database import OUTAGES
from annotation.workers.runner import JobRunner


def serve(runner: JobRunner) -> None:
    """Takes messages until the process ends."""
    app = celery_app()
    app.set_default()

    @app.task(name=RUN_NEXT_JOB)
    def run_next_job() -> None:
        try:
            runner.run_next_job()
        except OUTAGES:
            return  # The heartbeat has logged it, and the sweeper starts things again.
        wake_workers()

    # Celery logs a broker's absence with a traceback; `wake_workers` says it in one line.
    logging.getLogger("celery.worker.consumer").setLevel(logging.CRITICAL)
    app.WorkController(
        hostname=f"nehr@{runner.heartbeat.name}",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
