"""Why each entity matched or didn't, with the words of the source that show it."""

from dataclasses import dataclass
from functools import cache, partial

from annotation.models import Entity, Summary
from annotation.views.highlighting import Segments
from pipeline.entities import MatchKind
from pipeline.matching import RULES, Source
from pipeline.matching.evidence import EvidenceKind, find_evidence

_CONTEXT = 60
_NEAREST = 3


@dataclass(frozen=True, slots=True)
class Reason:
    entity: Entity
    explanation: str
    excerpt: Segments
    """The match in its place in the source."""


class Reasons:
    """For the summaries of one source."""

    def __init__(self, source: str) -> None:
        self._text = source
        self._source = cache(partial(Source, source))  # By language.
        self._nearest: dict[tuple[str, str], list[str]] = {}

    def of(self, summary: Summary) -> list[Reason]:
        return [
            Reason(entity, self._explain(summary, entity), self._excerpt(entity))
            for entity in summary.entities.all()
            if entity.match
        ]

    def _explain(self, summary: Summary, entity: Entity) -> str:
        if entity.match == MatchKind.EXACT:
            return "The source has the same words."
        if entity.match == MatchKind.VARIATION:
            return RULES.get(entity.rule, "The source has it in another form.")
        nearest = ", ".join(f"“{words}”" for words in self._nearest_to(summary, entity))
        absent = "The source has neither these words nor a variation of them."
        return f"{absent} Nearest there: {nearest}." if nearest else absent

    def _nearest_to(self, summary: Summary, entity: Entity) -> list[str]:
        if (key := (entity.text, entity.type)) not in self._nearest:
            found = find_evidence(
                self._source(summary.known_language), summary.text, entity.as_value()
            )
            words = (self._text[e.start : e.end] for e in found if e.kind != EvidenceKind.SENTENCE)
            self._nearest[key] = list(dict.fromkeys(words))[:_NEAREST]
        return self._nearest[key]

    def _excerpt(self, entity: Entity) -> Segments:
        start, end = entity.source_start, entity.source_end
        if start is None or end is None:
            return []
        before = self._text[max(0, start - _CONTEXT) : start]
        after = self._text[end : end + _CONTEXT]
        if start > _CONTEXT:
            before = f"…{before.partition(' ')[2]}"
        if end + _CONTEXT < len(self._text):
            after = f"{after.rpartition(' ')[0]}…"
        return [(before, False), (self._text[start:end], True), (after, False)]
