import contextlib
import socket
import time
from typing import Any

from django.core.management.base import CommandParser
from django.db import close_old_connections

from annotation.actions.runs import AllScored, drop_fruitless_run, start_run
from annotation.actions.studies import change_study
from annotation.errors import Unavailable
from annotation.formats.terms import read_terms
from annotation.management.base import NehrCommand
from annotation.management.options import add_generating, add_scoring
from annotation.management.progress import progress_bar
from annotation.models import Run
from annotation.queries.access import find_study
from annotation.queries.runs import Progress, failures_of, notices_of, progress_of, why_waiting
from annotation.queries.workers import live_workers
from annotation.run_settings import RunSettings
from annotation.runtime.broker import check_broker
from annotation.runtime.database import OUTAGES
from annotation.wording import counted
from annotation.workers.children import ChildWorkers
from annotation.workers.sweeper import Sweeper
from pipeline.errors import NehrError
from pipeline.presets import get_preset

_POLL_SECONDS = 0.5


class Command(NehrCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="STUDY")
        add_generating(parser)
        add_scoring(parser)
        parser.add_argument(
            "--score-only", action="store_true", help="generate nothing: score imported summaries"
        )

    def handle(self, *, slug: str, **options: Any) -> None:
        study = find_study(slug)
        preset = get_preset(options["preset"])
        preset = preset.with_models(generator=options["generator"], ner=options["ner"])
        asked = RunSettings(
            preset,
            options["seed"],
            options["score_only"],
            options["entailment"],
            options["support"],
            options["language"] or "",
        )
        check_broker()
        if options["terms"]:
            change_study(study, terms=list(read_terms(options["terms"])))
            self.tell(
                f"The study now lists {counted(len(study.terms), 'term')}, for later runs too."
            )
        try:
            run = start_run(study, asked)
        except AllScored as nothing:
            self.stdout.write(str(nothing))
            return
        progress = progress_of(run)
        try:
            progress = self._wait(run, progress) if progress.left else progress
        except KeyboardInterrupt:
            self.tell("Stopped. The jobs stay queued: the same command finishes them.")
            raise
        named = [getattr(preset, role) for role in ("generator", "ner") if options[role]]
        _refuse_unloadable(run, named)
        self._conclude(run, progress)

    def _wait(self, run: Run, progress: Progress) -> Progress:
        bar = progress_bar(f"Run {run.number}", "document", progress.total, progress.done)
        with Sweeper(), ChildWorkers(stand_in=True) as children, bar:
            while progress.left:
                time.sleep(_POLL_SECONDS)
                if children.cannot_start:
                    raise Unavailable("A worker can't be started, for the reason given above.")
                with contextlib.suppress(*OUTAGES):  # The sweeper says so, once.
                    close_old_connections()
                    progress = progress_of(run)
                    bar.total = progress.total
                    bar.set_postfix_str(_status(run, progress), refresh=False)
                    bar.update(progress.total - progress.left - bar.n)
        return progress

    def _conclude(self, run: Run, progress: Progress) -> None:
        if not progress.total:
            raise NehrError("The run, or its study, was deleted meanwhile.")
        for notice in notices_of(run):
            self.tell(notice.text)
        for failure in failures_of(run):
            others = f" and {failure.others:,} more" if failure.others else ""
            self.tell(f"{', '.join(failure.documents)}{others}: {failure.cause}")
        self.stdout.write(f"Run {run.number}: {progress.done:,} of {progress.total:,} done.")
        if progress.stopped:
            raise NehrError(
                f"{progress.failed:,} failed and {progress.cancelled:,} cancelled. "
                "The same command tries those again."
            )


def _refuse_unloadable(run: Run, named: list[str]) -> None:
    """Only a worker can tell that a model's name is wrong: its machine may not be this one."""
    for model in named:
        job = run.jobs.filter(error__contains=f'"{model}"').exclude(worker="").last()
        if job and drop_fruitless_run(run):
            is_here = job.worker.rpartition(":")[0] == socket.gethostname()
            where = "" if is_here else f"Worker {job.worker}: "
            raise NehrError(f"{where}{job.error} Nothing was run.")


def _status(run: Run, progress: Progress) -> str:
    if progress.left and not live_workers().exists():
        return "starting a worker"
    if progress.failed:
        return f"{progress.failed:,} failed"
    if progress.running and not progress.done:
        return "the first also loads the models"
    # The sweeper logs a broker's error, which is too long for this place.
    return why_waiting(run, progress) if not run.broker_error else ""
