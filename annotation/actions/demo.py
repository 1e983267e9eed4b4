"""Loads the demo study."""

from django.conf import settings
from django.db import transaction

from annotation.actions.imports import import_files
from annotation.actions.members import grant_roles
from annotation.models import Role, Study, User

_SLUG = "demo"


@transaction.atomic
def load_demo() -> Study:
    """Adds it unless it is there. Site admins get every role in it, so that they can try all."""
    if study := Study.objects.filter(is_demo=True).first():
        return study
    slug = _SLUG
    while Study.objects.filter(slug=slug).exists():  # Simulated labels must never join real ones.
        slug += "-example"
    study = Study.objects.create(slug=slug, title="Local news", is_demo=True)
    import_files(study, [settings.ASSETS / "fixtures" / "demo" / "study.jsonl"])
    for admin in User.objects.filter(is_superuser=True):
        grant_roles(study, admin, Role.values)
    return study
