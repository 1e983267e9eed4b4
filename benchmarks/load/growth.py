"""Whether the next item takes longer in a study ten times the size."""

from contextlib import ExitStack
from statistics import median

from benchmarks.load import seeding
from benchmarks.load.comparison import timed
from benchmarks.load.nehr_site import running_nehr

_ROUNDS = 60
_STUDY = "growth"


def measure_growth(sizes: tuple[int, int]) -> list[float]:
    """The median seconds at each size: each a site of its own, asked in turns."""
    with ExitStack() as running:
        annotators = []
        for size in sizes:
            site = running.enter_context(running_nehr("--no-worker"))
            site.run(seeding.add_open_study, _STUDY, size, 2)
            site.run(seeding.finish_half, _STUDY)
            annotators += site.annotators(_STUDY, 1)
        times: list[list[float]] = [[] for _ in sizes]
        for _ in range(_ROUNDS):
            for annotator, seconds in zip(annotators, times, strict=True):
                wait, assignment = timed(annotator.take_next)
                annotator.finish(assignment)
                seconds.append(wait)
    return list(map(median, times))
