"""Does one job: reads its document, runs the pipeline, and stores the results."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from django.conf import settings
from django.db import close_old_connections

from annotation.actions import jobs, scores
from annotation.models import Job
from annotation.queries.candidates import with_own_entities
from annotation.queries.unscored import keeps_its_entities, summaries_to_score
from annotation.queries.workers import beat_seconds
from annotation.run_settings import RunSettings, why_outdated
from annotation.runtime.database import OUTAGES, unavailable
from annotation.runtime.logs import redact
from annotation.workers.heartbeat import Heartbeat, Lease
from annotation.workers.idle_transactions import idle_timeout_as_outage
from pipeline.errors import NehrError
from pipeline.method import GivenSummary, Method, Selection
from pipeline.models import ModelNotLoaded, Models, library_versions
from pipeline.nehr import ScoredSummary

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


@dataclass
class JobRunner:
    models: Models
    heartbeat: Heartbeat

    def run_next_job(self) -> None:
        close_old_connections()
        if self.heartbeat.stopping or (job := jobs.claim_next_job(self.heartbeat.name)) is None:
            return
        self.heartbeat.lease = lease = Lease(job)
        try:
            outcome = self._attempt(lease)
        finally:
            self.heartbeat.lease = None
        logger.info('Run %d, document "%s": %s', job.run.number, job.document.key, outcome)

    def _attempt(self, lease: Lease) -> str:
        fail = jobs.fail_job
        try:
            self._work(lease)
            return f"done in {time.monotonic() - lease.began:.1f} s."
        except jobs.JobLost:
            return "cancelled, or given to another worker."
        except ModelNotLoaded as error:
            fail, cause = jobs.fail_for_want_of_a_model, str(error)
        except NehrError as error:
            cause = str(error)
        except OUTAGES as error:
            cause = str(unavailable(error))
        except Exception as error:  # One bad document fails alone.
            logger.exception('Document "%s" met an unforeseen error.', lease.job.document.key)
            cause = f"{type(error).__name__}: {error}"
        cause = redact(cause).encode(errors="replace").decode().replace("\0", "")
        _patiently(partial(fail, lease.job, cause))
        return f"failed. {cause}"

    def _work(self, lease: Lease) -> None:
        job, document = lease.job, lease.job.document
        if outdated := why_outdated(job.run.configuration):
            raise NehrError(outdated)
        asked = RunSettings.from_configuration(job.run.configuration)
        method = Method(
            asked.preset, self.models, asked.entailment, lease.check, asked.support, asked.terms
        )
        language = document.language or asked.language or None
        selection = None
        generated = job.run.candidates.filter(document=document).exists
        if not asked.score_only and not _patiently(generated):
            selection = method.summarize(document.source, asked.seed, document.reference, language)
        # Read last, so that summaries imported during the long part are not missed.
        given = _patiently(partial(_imported_summaries, job))
        scored = method.score(document.source, list(given.values()), document.reference, language)
        by_id = dict(zip(given, scored, strict=True))
        _patiently(partial(self._store, job, method, selection, by_id))

    def _store(
        self,
        job: Job,
        method: Method,
        selection: Selection | None,
        imported: dict[int, ScoredSummary],
    ) -> None:
        revisions = {model.name: model.revision for model in method.used.values()}
        with jobs.finishing(job, (selection.notice if selection else "") or job.notice):
            if selection:
                scores.store_candidates(job.run, job.document, selection)
            scores.store_scores(job.run.study_id, job.run, imported)
            scores.record_provenance(job.run, self.heartbeat.device, revisions, library_versions())


def _imported_summaries(job: Job) -> dict[int, GivenSummary]:
    summaries = summaries_to_score(job.run).filter(document=job.document).order_by("pk")
    keeping = set(summaries.filter(keeps_its_entities()).values_list("pk", flat=True))
    return {
        summary.pk: GivenSummary(
            summary.text,
            tuple(entity.as_value() for entity in summary.entities.all())
            if summary.pk in keeping
            else None,
        )
        for summary in with_own_entities(summaries)
    }


def _patiently(step: Callable[[], Result]) -> Result:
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
