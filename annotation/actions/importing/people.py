"""Whom the names in a file stand for, in one study."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from django.contrib.auth.hashers import make_password

from annotation.actions.importing.additions import Additions
from annotation.actions.workbench.exposure import record_exposure
from annotation.models import Study, User
from annotation.queries.members import known_in
from annotation.records.types import Person, SummaryRecord
from annotation.wording import quoted
from pipeline.errors import NehrError


class People:
    """A name that the study doesn't know becomes an imported name of that study."""

    def __init__(self, study: Study, added: Additions) -> None:
        self._study = study
        self._added = added
        self._users: dict[str, User] = {}

    def admit(self, summary: SummaryRecord) -> SummaryRecord:
        """Returns it with the member's name in place of each name that an admin has linked."""
        for person in summary.people():
            user = self._users.get(person.name) or self._find(person, summary)
            if user.is_simulated != person.simulated:
                here, there = ("simulated", "a person")[:: 1 if person.simulated else -1]
                raise NehrError(
                    f"{quoted(person.name)} is {here} here, but {there} in this study or in an "
                    "earlier row. Give them another name in the file"
                )
        names = {person.name: self._users[person.name].username for person in summary.people()}
        for name, member in names.items():
            if name != member and list(names.values()).count(member) > 1:
                raise NehrError(
                    f"{quoted(name)} is linked to {quoted(member)}, who is also in this row "
                    "under another name. Keep one of the two"
                )
        return summary if list(names) == list(names.values()) else _renamed(summary, names)

    def id(self, person: Person) -> int:
        return (self._users.get(person.name) or self._find(person, SummaryRecord(""))).pk

    def record_exposures(self) -> None:
        """Whoever gave a verdict knows the answer, so no later item or check may ask them."""
        for user in {user for user in self._users.values() if user.study_id is None}:
            record_exposure(user, self._study.summaries.filter(entities__verdict__adjudicator=user))

    def _find(self, person: Person, summary: SummaryRecord) -> User:
        named = known_in(self._study).filter(username=person.name)
        user = named.filter(study=self._study).first() or named.first()
        if user is None:
            own = (mark for mark in summary.marks if mark.annotator == person)
            full_name = next((mark.metadata.get("annotator_name") for mark in own), None)
            user = self._study.imported_names.create(
                username=person.name,
                password=make_password(None),
                is_simulated=person.simulated,
                first_name=str(full_name or "")[:150],
            )
            self._added.accounts += 1
        self._users[person.name] = user.linked_to or user
        return self._users[person.name]


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """A record, or any part of one, with these names replaced."""
    if isinstance(value, Person):
        return Person(names[value.name], value.simulated)
    if type(value) is tuple:
        return tuple(_renamed(part, names) for part in value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return replace(value, **{name: _renamed(part, names) for name, part in parts.items()})
    return value
