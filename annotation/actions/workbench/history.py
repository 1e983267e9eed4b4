"""Puts edits in order: a resent one does nothing, a stale one is refused, the rest are recorded."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from annotation.errors import Conflict
from annotation.models import Change, Label, Mark, User, Verdict, sql
from annotation.records.edits import Edit, content_json

Row = Label | Mark | Verdict
AnyEdit = TypeVar("AnyEdit", bound=Edit[Any])


@dataclass(frozen=True)
class Clash:
    """What is stored, and the last of the edits that didn't know of it."""

    edit: Edit[Any]
    version: int
    stored: Any


class Stale(Conflict):
    code = "stale"

    def __init__(self, clashes: Sequence[Clash]) -> None:
        super().__init__(
            "This was changed elsewhere since you loaded it, so nothing was saved. "
            "To replace what is stored, send your edit again with the stored version."
        )
        self.clashes = clashes


class History:
    """The history of some subjects of one summary, whose item is locked."""

    def __init__(self, summary: int, author: User, subjects: Iterable[str]) -> None:
        self._summary, self._author = summary, author
        self._past: dict[str, dict[int, Any]] = defaultdict(dict)
        self._new: list[Change] = []
        self._clashes: list[Clash] = []
        for change in sql.select_among(Change, "subject", {*subjects}, "summary_id = %s", summary):
            self._past[change.subject][change.version] = change.content

    def knows(self, subject: str) -> bool:
        return bool(self._past[subject])

    def admit(
        self,
        edits: Iterable[AnyEdit],
        subject_of: Callable[[AnyEdit], str],
        rows: Mapping[str, Row],
    ) -> dict[str, AnyEdit]:
        """By subject, the last edit wherever something is new."""
        chains = defaultdict(list)
        for edit in edits:
            chains[subject_of(edit)].append(edit)
        return {
            subject: chain[-1]
            for subject, chain in chains.items()
            if self._advance(subject, chain, rows.get(subject))
        }

    def record(self) -> None:
        """Writes what was admitted, unless any of it was stale."""
        if self._clashes:
            raise Stale(self._clashes)
        sql.create(self._new)

    def _advance(self, subject: str, chain: Sequence[Edit[Any]], row: Row | None) -> bool:
        past = self._past[subject]
        if row and row.version not in past:
            self._append(subject, row.version, row.content, author=None)
        version = stored = max(past, default=0)
        in_order = True
        for edit in chain:
            if edit.version == version:
                version += 1
                self._append(subject, version, edit.content, self._author)
            elif edit.version > version or past.get(edit.version + 1) != content_json(edit.content):
                in_order = False
                break
        if not in_order or version != chain[-1].version + 1:
            self._clashes.append(Clash(chain[-1], stored, row.content if row else None))
        return version > stored

    def _append(self, subject: str, version: int, content: Any, author: User | None) -> None:
        self._past[subject][version] = written = content_json(content)
        self._new.append(
            Change(
                summary_id=self._summary,
                author=author,
                subject=subject,
                version=version,
                content=written,
            )
        )
