"""The accounts of the people whom a file names."""

from django.contrib.auth.hashers import make_password

from annotation.actions.importing.additions import Additions
from annotation.models import User
from annotation.records.types import Person, SummaryRecord
from annotation.wording import quoted
from pipeline.errors import NehrError


class People:
    """A name that is new to the site gets an account that can't sign in, and no role."""

    def __init__(self, added: Additions) -> None:
        self._added = added
        self._users: dict[str, User] = {}

    def admit(self, summary: SummaryRecord) -> None:
        for person in summary.people():
            user = self._users.get(person.name) or self._find(person, summary)
            if user.is_simulated != person.simulated:
                here, there = ("simulated", "a person")[:: 1 if person.simulated else -1]
                raise NehrError(
                    f"{quoted(person.name)} is {here} here, but {there} on this site or in an "
                    "earlier row. Give them another name in the file"
                )

    def id(self, person: Person) -> int:
        return (self._users.get(person.name) or User.objects.get(username=person.name)).pk

    def _find(self, person: Person, summary: SummaryRecord) -> User:
        names = (m.metadata.get("annotator_name") for m in summary.marks if m.annotator == person)
        defaults = {
            "password": make_password(None),
            "is_simulated": person.simulated,
            "first_name": str(next(names, None) or "")[:150],
        }
        user, created = User.objects.get_or_create(username=person.name, defaults=defaults)
        self._added.accounts += created
        self._users[person.name] = user
        return user
