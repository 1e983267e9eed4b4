"""Finding a summary's entities: a model's tags, and rules for the quantities that it lacks."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from pipeline.candidates import Checkpoint
from pipeline.entities import Entity
from pipeline.languages import Language
from pipeline.quantities import find_quantities
from pipeline.sentences import split_sentences
from pipeline.tagging.legible import Legible

_ONTONOTES_NAMES = {
    "PER": "PERSON",
    "ORGANIZATION": "ORG",
    "ORGANISATION": "ORG",
    "LOCATION": "LOC",
}


class Tagger(Protocol):
    name: str
    revision: str | None
    types: frozenset[str]
    """The types of entity that the model knows, in its own words."""

    def tag(
        self, sentences: Sequence[str], checkpoint: Checkpoint | None = None
    ) -> list[list[Entity]]:
        """The entities of each sentence, read apart from all the others."""


def find_entities(
    tagger: Tagger,
    summaries: Iterable[str],
    language: Language,
    checkpoint: Checkpoint | None = None,
) -> dict[str, list[Entity]]:
    """The entities of each distinct summary. Each distinct sentence is tagged once."""
    sentences = {summary: _sentences(summary, language) for summary in dict.fromkeys(summaries)}
    distinct = list(dict.fromkeys(part.text for parts in sentences.values() for part in parts))
    tags = dict(zip(distinct, tagger.tag(distinct, checkpoint), strict=True))
    known_types = {_ontonotes_name(name) for name in tagger.types}
    found = {}
    for summary, parts in sentences.items():
        names = [_in_summary(summary, part, tag) for part in parts for tag in tags[part.text]]
        quantities = [q for q in find_quantities(summary, language) if q.type not in known_types]
        names = [name for name in names if not _is_article(name.text, language)]
        found[summary] = _without_overlaps(names + quantities)
    return found


def _is_article(text: str, language: Language) -> bool:
    """Taggers sometimes part one from its name. Alone it is no name, yet would count as found."""
    return not text.isupper() and text.lower() in language.words("definite_articles")


def _sentences(summary: str, language: Language) -> list[Legible]:
    parts = (Legible.of(summary, start, end) for start, end in split_sentences(summary, language))
    return [part for part in parts if part.text]


def _in_summary(summary: str, sentence: Legible, tag: Entity) -> Entity:
    start, end = sentence.original_span(tag.start, tag.end)
    return Entity(summary[start:end], start, end, _ontonotes_name(tag.type))


def _ontonotes_name(name: str) -> str:
    return _ONTONOTES_NAMES.get(name.upper(), name.upper())


def _without_overlaps(entities: list[Entity]) -> list[Entity]:
    """The longer of two spans stays: "Euro 2016" over its year, "US$5m" over its country."""
    taken: set[int] = set()
    kept = []
    for entity in sorted(entities, key=lambda e: e.start - e.end):
        span = range(entity.start, entity.end)
        if taken.isdisjoint(span) and any(char.isalnum() for char in entity.text):
            taken.update(span)
            kept.append(entity)
    return sorted(kept, key=lambda e: e.start)
