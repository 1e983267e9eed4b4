"""Where in the source an annotator should look to judge an entity."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from heapq import nlargest

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pipeline.entities import Entity
from pipeline.languages import Language
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.mention import Mention, read_mention, read_summary
from pipeline.matching.passage import Passage
from pipeline.matching.retrieval import Place, Sentences, Stems
from pipeline.matching.source import Source
from pipeline.quantities.values import Amount, Kind, Quantity
from pipeline.tokens import Span

_MOST_SPELLINGS = 5
_MOST_LIKE_VALUES = 5
_LEAST_SIMILARITY = 0.7


class EvidenceKind(StrEnum):
    MATCH = "match"
    SPELLING = "spelling"
    """A name that looks like the entity, or shares a word with it."""
    LIKE_VALUE = "like_value"
    """Another date for a date, another sum for a sum."""
    SENTENCE = "sentence"
    """A sentence close to the summary's."""


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: EvidenceKind
    start: int
    end: int


def find_evidence(source: Source, summary: str, entity: Entity) -> list[Evidence]:
    """Every match, best context first; or, if there is none, the places most worth a look.

    After the matches come the other sentences that it takes to judge how the entity is used.
    Only a sentence can overlap another piece of evidence.
    """
    sentences = source.passage.derived(Sentences)
    claim = _sentence_around(summary, entity, source.language)
    closeness = sentences.closeness(claim)

    def context(place: Place) -> float:
        return closeness.get(sentences.at(place[0]), 0.0)

    matches = _apart(
        (match.source_start, match.source_end)
        for match in source.matches(entity, summary)
        if match.source_start is not None and match.source_end is not None
    )
    if matches:
        shown = {sentences.at(start) for start, _ in matches}
        others = (sentences.places[n] for n in sentences.covering(claim) if n not in shown)
        return [
            *_as(EvidenceKind.MATCH, sorted(matches, key=context, reverse=True)),
            *_as(EvidenceKind.SENTENCE, others),
        ]

    passage, mention = source.passage, read_mention(entity, summary, source.language)
    spellings = _best(_spellings(passage, mention), context, _MOST_SPELLINGS)
    values = _best(_like_values(passage, mention), context, _MOST_LIKE_VALUES)
    values = _apart([*spellings, *values])[len(spellings) :]
    return [
        *_as(EvidenceKind.SPELLING, spellings),
        *_as(EvidenceKind.LIKE_VALUE, values),
        *_as(EvidenceKind.SENTENCE, (sentences.places[number] for number in sentences.best(claim))),
    ]


def _sentence_around(summary: str, entity: Entity, language: Language) -> Stems:
    sentences = read_summary(summary, language).derived(Sentences)
    return sentences.stems[sentences.at(entity.start)] if sentences.stems else ()


def _as(kind: EvidenceKind, places: Iterable[Place]) -> list[Evidence]:
    return [Evidence(kind, *place) for place in places]


def _apart(places: Iterable[Place]) -> list[Place]:
    """The places that overlap no earlier one."""
    kept, taken = [], set[int]()
    for start, end in places:
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            kept.append((start, end))
    return kept


def _best(
    likeness: dict[Place, float], context: Callable[[Place], float], most: int
) -> list[Place]:
    ranked = nlargest(most, likeness, key=lambda place: (likeness[place], context(place)))
    return _apart(ranked)


def _spellings(source: Passage, mention: Mention) -> dict[Place, float]:
    """The source's names, by how much of the entity's words they have, or nearly have."""
    wanted = {
        word.key
        for word in mention.words
        if word.key in mention.other_words and word.key not in source.language.words("honorifics")
    }
    # A common word is a clue only as the entity's one word: BBC Sport is not like Sport Wales.
    if len(wanted) > 1:
        wanted = {
            key for key in wanted if is_given_name(key) or not source.language.is_common_word(key)
        }
    likeness: dict[Place, float] = defaultdict(float)
    for key in sorted(wanted):
        best: dict[Place, float] = {}
        for similar, score in _similar_words(source, key):
            for index in source.positions[similar]:
                if source[index].is_capitalised or not source.is_cased:
                    place = source.offsets(_name_around(source, index))
                    best[place] = max(score, best.get(place, 0.0))
        for place, score in best.items():
            likeness[place] += score
    return likeness


def _similar_words(source: Passage, key: str) -> Iterator[tuple[str, float]]:
    for similar, score, _ in process.extract(
        key,
        source.name_words,
        scorer=OSA.normalized_similarity,
        score_cutoff=_LEAST_SIMILARITY if len(key) > 3 else 0.65,
        limit=_MOST_SPELLINGS,
    ):
        if not source.language.is_function_word(similar):
            yield similar, score


def _name_around(source: Passage, index: int) -> Span:
    span = Span(index, index + 1)
    while index - span.first < 3 and source.name_began_before(span):
        span = Span(span.first - 1, span.end)
    while span.end - index < 4 and source.name_goes_on(span):
        span = Span(span.first, span.end + 1)
    return span


def _like_values(source: Passage, mention: Mention) -> dict[Place, float]:
    claims = mention.in_context or mention.alone.quantities
    likeness: dict[Place, float] = {}
    for claim in claims[:_MOST_LIKE_VALUES]:
        for stated in source.quantities:
            if score := _likeness(claim, stated):
                place = source.offsets(stated.span)
                likeness[place] = max(score, likeness.get(place, 0))
    return likeness


def _may_compare(claim: Quantity, stated: Quantity) -> bool:
    """Years with months, but not with minutes. Sums in any currency."""
    ours, theirs = (
        {each.unit for each in quantity.readings if isinstance(each, Amount)}
        for quantity in (claim, stated)
    )
    return claim.kind is Kind.MONEY or not (ours and theirs and ours.isdisjoint(theirs))


def _likeness(claim: Quantity, stated: Quantity) -> float:
    """Highest for the same figure in another unit, a near value, or a shared part of a date."""
    if claim.number is not None and claim.number == stated.number and claim.number > 3:
        return 2
    if claim.kind is stated.kind and not _may_compare(claim, stated):
        return 0.5
    if claim.kind is not stated.kind:
        return 0.5 if {claim.kind, stated.kind} == {Kind.DATE, Kind.TIME} else 0
    return 1 + any(
        ours.resembles(theirs) for ours in claim.readings[:1] for theirs in stated.readings
    )
