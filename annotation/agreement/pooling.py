"""From the labels on a summary's spans to one label for the summary (Bao et al. 2025)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from annotation.agreement.judged import JudgedItem, Outcome
from annotation.records.labels import Answer, span_labels
from annotation.records.panel import majority


class Severity(StrEnum):
    """A summary's label, from the mildest to the worst."""

    CONSISTENT = "consistent"
    BENIGN = "benign"
    QUESTIONABLE = "questionable"
    UNWANTED = "unwanted"


class Pooling(StrEnum):
    WORST = "worst"
    MILDEST = "mildest"
    MAJORITY = "majority"


class Basis(StrEnum):
    """How much of a summary its readers judged. The two are never pooled together."""

    TEXT = "text"
    ENTITIES = "entities"


UNRESOLVED = "unresolved"
HALLUCINATED_FROM = (Severity.UNWANTED, Severity.QUESTIONABLE, Severity.BENIGN)

Reviews = Mapping[str, Sequence[Severity]]
"""For each reader of a summary, the labels that they gave to parts of it."""

_RANK = {severity: rank for rank, severity in enumerate(Severity)}


def pool(reviews: Reviews, pooling: Pooling) -> Severity | None:
    """The worst or the mildest of all labels, or the label of a strict majority of readers.

    A summary with no label is consistent. Under `majority` each reader votes with their own
    worst label, and None says that there is no majority.

    >>> reviews = {"a": [Severity.UNWANTED, Severity.BENIGN], "b": [], "c": []}
    >>> [str(pool(reviews, pooling)) for pooling in Pooling]
    ['unwanted', 'benign', 'consistent']
    """
    if pooling is Pooling.MAJORITY:
        return majority([worst(labels) for labels in reviews.values()])
    labels = [label for given in reviews.values() for label in given]
    if pooling is Pooling.WORST:
        return worst(labels)
    return min(labels, key=_RANK.__getitem__, default=Severity.CONSISTENT)


def worst(labels: Iterable[Severity]) -> Severity:
    return max(labels, key=_RANK.__getitem__, default=Severity.CONSISTENT)


@dataclass(frozen=True, slots=True)
class BinaryRule:
    """When a summary counts as hallucinated. The default is FaithBench's own."""

    pooling: Pooling = Pooling.WORST
    hallucinated_from: Severity = Severity.QUESTIONABLE

    def reached_by(self, label: Severity) -> bool:
        return _RANK[label] >= _RANK[self.hallucinated_from]

    def hallucinated(self, reviews: Reviews) -> bool | None:
        """None where readers split evenly. They needn't agree on the label, only on its side.

        >>> reviews = {"a": [Severity.UNWANTED], "b": [Severity.QUESTIONABLE], "c": []}
        >>> BinaryRule(Pooling.MAJORITY).hallucinated(reviews)
        True
        """
        if self.pooling is Pooling.MAJORITY:
            return majority([self.reached_by(worst(given)) for given in reviews.values()])
        label = pool(reviews, self.pooling)
        return None if label is None else self.reached_by(label)

    @property
    def statement(self) -> str:
        labels = " or ".join(label for label in reversed(Severity) if self.reached_by(label))
        if self.pooling is Pooling.MAJORITY:
            return f"A summary is hallucinated if most of its readers gave it a label of {labels}."
        return f"A summary is hallucinated if its {self.pooling} label is {labels}."


def readers_of(item: JudgedItem, basis: Basis) -> Sequence[str]:
    """Those whose lack of findings on this summary means that they found nothing wrong."""
    if basis is Basis.TEXT:
        return item.text_readers
    if not item.all_entities:
        return ()
    return [name for name in item.readers if name not in item.text_readers]


def can_pool(item: JudgedItem, basis: Basis) -> bool:
    """Whether no review is still due. Those of an imported batch are all in."""
    done = item.finished or (basis is Basis.TEXT and item.readers_assumed)
    return done and bool(readers_of(item, basis))


def reviews_of(item: JudgedItem, basis: Basis, *, independent: bool = False) -> Reviews:
    """Each reader's marks, and their entity labels as the FaithBench export maps them.

    A verdict stands in for an answer, unless only `independent` labels are asked for.
    """
    reviews: dict[str, list[Severity]] = {name: [] for name in readers_of(item, basis)}
    if independent and basis is Basis.ENTITIES:
        for entity in item.entities:
            for name in _without_answer(entity.outcome, item.readers):
                reviews.pop(name, None)  # Finding nothing else doesn't say it is consistent.
    for mark in item.marks:
        if mark.annotator.name in reviews:
            reviews[mark.annotator.name] += map(_mark_severity, mark.labels)
    for entity in item.entities:
        for annotator, severity in entity_severities(entity.outcome, item.readers, independent):
            if annotator in reviews:
                reviews[annotator].append(severity)
    return reviews


def _mark_severity(label: str) -> Severity:
    return Severity(label.partition(".")[0].lower())


@lru_cache(maxsize=4096)
def entity_severities(
    outcome: Outcome, readers: tuple[str, ...], independent: bool
) -> list[tuple[str, Severity]]:
    answers = {j.annotator.name: j.independent if independent else j.answer for j in outcome.labels}
    if outcome.verdict and not independent:
        answers = dict.fromkeys(answers if outcome.added else (*readers, *answers), outcome.verdict)
    return [(name, s) for name, answer in answers.items() if answer and (s := _severity(answer))]


@lru_cache(maxsize=4096)
def _without_answer(outcome: Outcome, readers: tuple[str, ...]) -> list[str]:
    """Those who gave no independent answer on an entity that was put to annotators."""
    asked = outcome.labels and not outcome.added
    return [name for name in readers if asked and not outcome.independent_answer(name)]


def _severity(answer: Answer) -> Severity | None:
    return next(map(_mark_severity, span_labels(answer)), None)
