"""What the benchmark does straight in a site's database. Each runs after `enter_site`."""

import os
from collections.abc import Mapping

from benchmarks.synthetic import build_study


def enter_site(variables: Mapping[str, str]) -> None:
    import django

    os.environ.clear()
    os.environ.update(variables, DJANGO_SETTINGS_MODULE="annotation.settings")
    django.setup()


def add_site_admin() -> str:
    """Returns a token."""
    from annotation.actions.tokens import create_token
    from annotation.models import User

    return create_token(User.objects.create(username="admin", is_superuser=True), "benchmark")


def add_annotators(slug: str, count: int) -> list[str]:
    """Returns a token for each."""
    from annotation.actions.members import grant_roles
    from annotation.actions.tokens import create_token
    from annotation.models import Role, Study, User

    study, tokens = Study.objects.get(slug=slug), []
    for number in range(1, count + 1):
        user, _ = User.objects.get_or_create(username=f"a{number}", defaults={"is_simulated": True})
        grant_roles(study, user, [Role.ANNOTATOR])
        tokens.append(create_token(user, "benchmark"))
    return tokens


def add_open_study(slug: str, items: int, annotators: int) -> None:
    build_study(slug, items, annotators, labelled=False)


def finish_half(slug: str) -> None:
    """The first annotator has done every other item, which still waits for the second."""
    from annotation.models import Assignment, Item, User

    user = User.objects.get(username="a1")
    items = Item.objects.filter(study__slug=slug)
    half = items.filter(summary__system=items.earliest("pk").summary.system)
    ids = half.values_list("pk", flat=True)
    Assignment.objects.bulk_create(
        Assignment(item_id=pk, annotator=user, state="done") for pk in ids
    )
    half.update(places_taken=1)


def has_worker() -> bool:
    from annotation.queries.workers import live_workers

    return live_workers().exists()


def stored_labels(slug: str) -> set[tuple[int, int]]:
    """Each as its assignment and its entity."""
    from annotation.models import Label

    labels = Label.objects.filter(assignment__item__study__slug=slug)
    return set(labels.values_list("assignment", "entity"))


def job_counts() -> tuple[int, int]:
    """Those done, and those failed."""
    from annotation.models import Job

    done, failed = (Job.objects.filter(state=state).count() for state in ("done", "failed"))
    return done, failed
