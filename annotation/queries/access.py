"""Who may do what in a study."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotation.errors import Forbidden, NotFound
from annotation.models import Role, Study, User

# Labelling is never implied: it would count an admin among the study's annotators.
_ADMIN_POWERS = frozenset(Role) - {Role.ANNOTATOR}
# Every request starts with it, and the ORM takes longer to build it than the database to answer.
_STUDY_WITH_ROLES = """
    SELECT study.*, membership.role FROM annotation_study study
    LEFT JOIN annotation_membership membership ON study_id = study.id AND user_id = %s
    WHERE slug = %s
"""


@dataclass(frozen=True)
class Member:
    """A signed-in person in one study, with all that their roles allow."""

    user: User
    study: Study
    powers: frozenset[Role]

    def may(self, *roles: Role) -> bool:
        """Whether they can act in any of these roles."""
        return not self.powers.isdisjoint(roles)


def find_study(slug: str) -> Study:
    """For commands, whose user has the database anyway."""
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True))
    advice = f"There are: {known}." if known else "Create it with `nehr import STUDY FILE`."
    raise NotFound(f'There is no study "{slug}". {advice}')


def visible_studies(user: User) -> QuerySet[Study]:
    studies = Study.objects.order_by("-created_at", "-pk")
    return studies if user.is_superuser else studies.filter(memberships__user=user).distinct()


def as_member(user: User, study: Study) -> Member:
    return _member(user, study, study.memberships.filter(user=user).values_list("role", flat=True))


def _member(user: User, study: Study, held: Iterable[str]) -> Member:
    roles = set(map(Role, held))
    if user.is_superuser or Role.ADMIN in roles:
        roles |= _ADMIN_POWERS
    return Member(user, study, frozenset(roles))


def require_role(user: User, slug: str, *roles: Role) -> Member:
    """Admits a holder of any of the roles. To an outsider, the study doesn't exist."""
    rows: list[Any] = list(Study.objects.raw(_STUDY_WITH_ROLES, [user.pk, slug]))
    member = _member(user, rows[0], (row.role for row in rows if row.role)) if rows else None
    if member is None or not member.powers:
        raise NotFound(f'You are in no study "{slug}". Its admin can send you an invitation.')
    if not member.may(*roles):
        raise Forbidden(f"This needs the role of {' or '.join(roles)}. Ask the study's admin.")
    return member


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("Only a site admin can do this.")
