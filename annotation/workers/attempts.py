"""One try at a job: whatever goes wrong in it becomes the job's outcome."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django.conf import settings
from django.db import close_old_connections

from annotation.actions import jobs
from annotation.queries.workers import beat_seconds
from annotation.runtime.database import OUTAGES, unavailable
from annotation.runtime.logs import redact
from annotation.workers.heartbeat import Lease
from annotation.workers.idle_transactions import idle_timeout_as_outage
from pipeline.errors import NehrError, ServerUnusable
from pipeline.models import ModelNotLoaded
from pipeline.storable import storable

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


def attempt(lease: Lease, step: Callable[[], object]) -> bool:
    """Whether the step went through. If not, the job is no longer this worker's."""
    fail = jobs.fail_job
    try:
        step()
        return True
    except jobs.JobLost:
        log_outcome(lease, "cancelled, or given to another worker.")
        return False
    except ServerUnusable as error:
        fail, cause, lease.ended_its_run = jobs.fail_run, str(error), True
    except ModelNotLoaded as error:
        fail, cause = jobs.fail_for_want_of_a_model, str(error)
    except NehrError as error:
        cause = str(error)
    except OUTAGES as error:
        cause = str(unavailable(error))
    except Exception as error:  # One bad document fails alone.
        logger.exception('Document "%s" met an unforeseen error.', lease.job.document.key)
        cause = f"{type(error).__name__}: {error}"
    cause = storable(redact(cause))
    patiently(partial(fail, lease.job, cause))
    log_outcome(lease, f"failed. {cause}")
    return False


def log_outcome(lease: Lease, outcome: str = "") -> None:
    outcome = outcome or f"done in {lease.seconds:.1f} s."
    logger.info('Run %d, document "%s": %s', lease.job.run.number, lease.job.document.key, outcome)


def patiently(step: Callable[[], Result]) -> Result:
    """Waits for a database that is briefly away, rather than lose minutes of work."""
    deadline = None  # From the first failure, since the worker may have been paused until then.
    while True:
        try:
            close_old_connections()
            with idle_timeout_as_outage():
                return step()
        except OUTAGES:
            deadline = deadline or time.monotonic() + 2 * settings.NEHR_LEASE_SECONDS
            if time.monotonic() > deadline:
                raise
        time.sleep(beat_seconds())
