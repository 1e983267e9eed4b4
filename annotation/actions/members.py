"""Gives and takes roles in a study."""

from collections.abc import Collection

from django.db import transaction

from annotation.actions.locks import lock_study
from annotation.actions.workbench.assignments import team_changed
from annotation.models import Membership, Role, Study, User


@transaction.atomic
def grant_roles(study: Study, user: User, roles: Collection[str]) -> None:
    lock_study(study.pk)
    for role in roles:
        Membership.objects.get_or_create(study=study, user=user, role=Role(role))
    team_changed(study)


@transaction.atomic
def set_roles(study: Study, user: User, roles: Collection[str]) -> None:
    """With no roles the person leaves the study. Their labels stay."""
    lock_study(study.pk)
    study.memberships.filter(user=user).exclude(role__in=roles).delete()
    grant_roles(study, user, roles)
