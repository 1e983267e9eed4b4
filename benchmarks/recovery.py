"""How soon a killed worker's job runs again, and how soon Cancel frees a worker.

It uses two real workers with the default lease, and no model.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

from benchmarks import synthetic
from benchmarks.load.servers import wait_until

# ROUGE against this takes some 50 ms a summary, so the job outlasts the benchmark.
_TEXT = " ".join(f"w{number}" for number in range(450))
_SUMMARIES = 2000


def main() -> None:
    with synthetic.temporary_site():
        command = [sys.executable, "-P", "-m", "annotation", "worker", "--device", "cpu"]
        workers = [subprocess.Popen([*command, "--verbosity", "0"]) for _ in range(2)]
        try:
            _measure()
        finally:
            for worker in workers:
                worker.terminate()
                worker.wait()


def _measure() -> None:
    from annotation.actions.runs import cancel_run
    from annotation.models import Job, Worker

    _seconds_until(lambda: Worker.objects.count() == 2)
    running = Job.objects.filter(state=Job.State.RUNNING)
    _start("slow", _SUMMARIES)
    _seconds_until(running.exists)
    os.kill(int(running.get().worker.rpartition(":")[2]), signal.SIGKILL)
    again = _seconds_until(running.filter(attempts=2).exists)
    print(f"From kill -9 until the job runs again: {again:.1f} s (target: 90 s)")

    time.sleep(10)  # Past its imports, and well into the job.
    _start("next", 1)
    cancel_run(running.get().run)
    freed = _seconds_until(Job.objects.filter(run__study__slug="next", attempts=1).exists)
    print(f"From Cancel until the worker takes its next job: {freed:.1f} s")


def _start(slug: str, summaries: int) -> None:
    from annotation.actions.runs import start_run
    from annotation.models import Document, Study, Summary
    from annotation.run_settings import RunSettings
    from pipeline.presets import get_preset

    study = Study.objects.create(slug=slug, title=slug)
    document = Document.objects.create(study=study, key="1", source=_TEXT, reference=_TEXT)
    Summary.objects.bulk_create(
        Summary(study=study, document=document, text=f"{number} {_TEXT}", entities_given=True)
        for number in range(summaries)
    )
    start_run(study, RunSettings(get_preset(), score_only=True))


def _seconds_until(condition: Callable[[], bool]) -> float:
    began = time.monotonic()
    wait_until(condition, "the workers")
    return time.monotonic() - began


if __name__ == "__main__":
    main()
