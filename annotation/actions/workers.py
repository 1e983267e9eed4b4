"""Workers come and go."""

from datetime import timedelta

from django.db.models.functions import Now

from annotation.actions.jobs import hand_back_jobs, reclaim_jobs_of
from annotation.models import Worker

_REMEMBERED = timedelta(days=1)


def record_heartbeat(name: str, device: str) -> None:
    if not Worker.objects.filter(name=name).update(device=device, seen_at=Now()):
        Worker.objects.filter(seen_at__lt=Now() - _REMEMBERED).delete()
        Worker.objects.create(name=name, device=device, seen_at=Now())


def retire_worker(name: str) -> None:
    hand_back_jobs(name)
    Worker.objects.filter(name=name).delete()


def remove_dead_worker(name: str) -> bool:
    """Frees a dead worker's job without waiting for its lease. False if it had never started."""
    reclaim_jobs_of(name)
    return bool(Worker.objects.filter(name=name).delete()[0])
