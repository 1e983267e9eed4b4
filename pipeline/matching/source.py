"""A source, and the match of an entity in it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from pipeline.entities import Entity, Match, MatchKind
from pipeline.languages import Language, detect_language, get_language
from pipeline.matching.casing import restore_case
from pipeline.matching.mention import Mention, read_mention
from pipeline.matching.passage import Passage
from pipeline.matching.phrases import find_phrase
from pipeline.matching.rules import REGISTRY
from pipeline.matching.rules.values import has_other_unit

_LONGEST_VARIATION = 24
"""In tokens. Anything longer is no name or quantity, and matches exactly or not at all."""


class Source:
    """A text in which to look for entities. Make one for a document, and reuse it.

    With no `language`, it is detected. Summaries are read in their source's language.

    >>> source = Source("The deal is worth £5m.")
    >>> source.match(Entity("£5 million", 0, 10)).rule
    'money'
    """

    def __init__(self, text: str, language: str | None = None) -> None:
        self.text = text
        self._code = language
        self._restored: dict[str, str] = {}

    @cached_property
    def language(self) -> Language:
        return get_language(self._code or detect_language(self.text))

    @cached_property
    def passage(self) -> Passage:
        return Passage(self.text, self.language)

    def with_capitals(self, summary: str) -> str:
        """The summary as it is read: if it has no capitals, with those of its names restored."""
        if summary not in self._restored:
            self._restored[summary] = restore_case(summary, self.passage)
        return self._restored[summary]

    def match(self, entity: Entity, summary: str = "") -> Match:
        """The first exact match, or else the first variation.

        `summary` is the text that the entity's offsets refer to. It tells "2000" the year from
        "2000" the count, and gives a bare "400" its "more than".
        """
        return next(self.matches(entity, summary), Match(MatchKind.NONE))

    def matches(self, entity: Entity, summary: str = "") -> Iterator[Match]:
        """Every match, the exact ones first. Those of different rules may overlap."""
        if summary[entity.start : entity.end] == entity.text:
            summary = self.with_capitals(summary)
            entity = replace(entity, text=summary[entity.start : entity.end])
        mention = read_mention(entity, summary, self.language)
        if not mention.words:
            yield from self._literal(entity.text.strip())
            return
        is_found = False
        for span in find_phrase(self.passage, mention.words):
            if not has_other_unit(self.passage, span, mention):
                is_found = True
                yield Match(MatchKind.EXACT, None, *self.passage.offsets(span))
        if len(mention.words) <= _LONGEST_VARIATION:
            yield from self._variations(mention, is_found)

    def _variations(self, mention: Mention, is_found: bool) -> Iterator[Match]:
        for rule in REGISTRY:
            if is_found and rule.is_last_resort:
                continue
            for span in rule.find(self.passage, mention):
                if not has_other_unit(self.passage, span, mention):
                    is_found = True
                    yield Match(MatchKind.VARIATION, rule.name, *self.passage.offsets(span))

    def _literal(self, signs: str) -> Iterator[Match]:
        """For an entity with no word in it, such as an emoji."""
        start = self.text.find(signs) if signs else -1
        while start >= 0:
            yield Match(MatchKind.EXACT, None, start, start + len(signs))
            start = self.text.find(signs, start + len(signs))
