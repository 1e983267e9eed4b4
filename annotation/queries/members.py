"""The people of a study."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models import F

from annotation.errors import Forbidden, NotFound
from annotation.models import Invitation, Role, Study, User
from annotation.models.accounts import digest


@dataclass(frozen=True)
class Person:
    user: User
    roles: tuple[str, ...]


def people(study: Study) -> list[Person]:
    memberships = study.memberships.select_related("user").order_by("user__username", "role")
    return [
        Person(user, tuple(membership.role for membership in held))
        for user, held in groupby(memberships, lambda membership: membership.user)
    ]


def find_person(study: Study, user_id: int) -> User:
    if membership := study.memberships.filter(user__pk=user_id).first():
        return membership.user
    raise NotFound("This person is not in the study.")


def invitation_taken(user: User, secret: str) -> Invitation | None:
    """The link's invitation, spent or not, if they have the role that it gives."""
    return Invitation.objects.filter(
        digest=digest(secret), study__memberships__user=user, study__memberships__role=F("role")
    ).first()


def require_power_to_reset(admin: User, person: User) -> None:
    """A reset link opens the whole account, so it must open nothing that the admin lacks."""
    if admin.is_superuser:
        return
    administered = admin.memberships.filter(role=Role.ADMIN).values("study")
    if person.is_superuser or person.memberships.exclude(study__in=administered).exists():
        raise Forbidden(
            f"{person.username} also has access outside your studies, "
            "so only a site admin can reset this password."
        )
