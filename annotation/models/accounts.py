import hashlib
from typing import ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models.constraints import one_of
from annotation.models.studies import Role, Study


def digest(secret: str) -> str:
    """What is stored of a link or token. They are long and random, so no salt is needed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Users(UserManager["User"]):
    use_in_migrations = False

    def get_by_natural_key(self, username: str | None) -> "User":
        """Signing in finds accounts only."""
        return self.get(username=username, study=None)


class User(AbstractUser):
    """An account or, with a study, a name that an import brought into it, which can't sign in.

    `username` names an annotator in every export. A superuser is a site admin.
    """

    username = models.CharField(max_length=150, validators=[AbstractUser.username_validator])
    is_simulated = models.BooleanField(default=False)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="imported_names")
    # The member who got this imported name's work, and gets whatever later imports bring under it.
    linked_to = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    objects: ClassVar[Users] = Users()

    class Meta(AbstractUser.Meta):
        constraints = [
            models.UniqueConstraint(fields=["username"], condition=Q(study=None), name="own_name"),
            models.UniqueConstraint(fields=["study", "username"], name="name_imported_once"),
        ]

    @property
    def shown_name(self) -> str:
        return f"{self.username} (simulated)" if self.is_simulated else self.username


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> "InvitationQuerySet":
        return self.filter(expires_at__gt=timezone.now(), uses__lt=F("max_uses"))


class Invitation(models.Model):
    """A link that gives a role in a study or, with no study, sets up the first site admin."""

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    max_uses = models.PositiveIntegerField(default=1)
    uses = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        constraints = [
            one_of("role", Role.values),
            models.CheckConstraint(name="uses_within_cap", condition=Q(uses__lte=F("max_uses"))),
        ]


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
