"""Mends what crashes leave behind. Any number of sweepers may run at once."""

from annotation.actions.jobs import reclaim_expired_jobs
from annotation.actions.runs import wake_workers
from annotation.workers.periodic import PeriodicThread

# After the database was away every lease looks expired, until live workers have renewed theirs.
_BEATS_OF_GRACE = 3


class Sweeper(PeriodicThread):
    """Requeues jobs whose lease has run out, and replaces messages that the broker lost."""

    def beat(self) -> None:
        if self.steady_beats >= _BEATS_OF_GRACE:
            reclaim_expired_jobs()
        wake_workers()
