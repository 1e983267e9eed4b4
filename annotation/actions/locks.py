"""Locks that last until the end of the transaction."""

from annotation.models import Study


def lock_study(study_id: int) -> None:
    """Orders the writes that decide a study's runs, entities and items.

    On SQLite every transaction has the one write lock already.
    """
    list(Study.objects.filter(pk=study_id).select_for_update(no_key=True).values("pk"))
