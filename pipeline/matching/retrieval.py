"""Which of a source's sentences bear on a sentence of a summary. No model is used."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from itertools import groupby, pairwise

from pipeline.matching.passage import Passage
from pipeline.sentences import split_sentences

_LONGEST_SENTENCE = 80
"""In tokens. A longer one is cut into equal parts, which then count as sentences."""
_STEM_LENGTH = 5
_MOST_SENTENCES = 3
_LEAST_GAIN = 0.1
"""The share of a claim's weight that a further sentence must add."""
_CONTEXT_LENGTH = 750
"""In characters."""

Place = tuple[int, int]
Stems = tuple[str, ...]


class Sentences:
    """A text's sentences, by number, and the stems of the words that carry their content."""

    def __init__(self, text: Passage) -> None:
        self.places = list(_places(text))
        self._starts = [start for start, _ in self.places]
        stems: list[list[str]] = [[] for _ in self.places]
        self._holding: dict[str, set[int]] = defaultdict(set)
        for token in text:
            if not text.language.is_function_word(token.key):
                number, stem = self.at(token.start), token.key[:_STEM_LENGTH]
                self._holding[stem].add(number)
                stems[number].append(stem)
        self.stems = [tuple(each) for each in stems]
        self.closeness = lru_cache(maxsize=8)(self._closeness)

    def at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def longest_new_run(self, claim: Stems) -> int:
        """The most stems in a row that the text lacks."""
        runs = groupby(claim, self._holding.__contains__)
        return max((len(list(run)) for is_held, run in runs if not is_held), default=0)

    def covering(self, claim: Stems, least_gain: float = _LEAST_GAIN) -> list[int]:
        """The closest sentence, then each time the one that holds most of what is still missing.

        A claim often joins facts from sentences far apart, which the closest few would miss.
        """
        least = least_gain * sum(map(self._weight, sorted(set(claim))))
        chosen: list[int] = []
        while len(chosen) < _MOST_SENTENCES and (best := self._closest(claim, 1)):
            if chosen and self.closeness(claim)[best[0]] <= least:
                break
            chosen += best
            claim = tuple(stem for stem in claim if best[0] not in self._holding.get(stem, ()))
        return chosen

    def best(self, claim: Stems) -> list[int]:
        """The covering sentences, made up with the closest of the others."""
        ranked = dict.fromkeys(self.covering(claim) + self._closest(claim, _MOST_SENTENCES))
        return list(ranked)[:_MOST_SENTENCES]

    def with_context(self, claim: Stems) -> list[int]:
        """The covering sentences, then others that are close or that tell who "he" is."""
        chosen = self.covering(claim, least_gain=0) or [0]
        before = [number - 1 for number in chosen]
        room = _CONTEXT_LENGTH - sum(map(self._length, chosen))
        for number in (before[0], *self._closest(claim, 3), chosen[0] + 1, *before[1:]):
            is_new = number not in chosen and 0 <= number < len(self.places)
            if is_new and self._length(number) <= room:
                chosen.append(number)
                room -= self._length(number)
        return chosen

    def _length(self, number: int) -> int:
        start, end = self.places[number]
        return end - start

    def _closest(self, claim: Stems, most: int) -> list[int]:
        closeness = self.closeness(claim)
        return nlargest(most, sorted(closeness), key=closeness.__getitem__)

    def _closeness(self, claim: Stems) -> dict[int, float]:
        """For each sentence, the weight of the stems that it shares."""
        scores: dict[int, float] = defaultdict(float)
        for stem in sorted(self._holding.keys() & claim):
            weight = self._weight(stem)
            for number in self._holding[stem]:
                scores[number] += weight
        return dict(scores)

    def _weight(self, stem: str) -> float:
        """Rare words count most (IDF)."""
        return math.log(1 + len(self.places) / (len(self._holding.get(stem, ())) or 1))


def _places(text: Passage) -> Iterator[Place]:
    starts = [token.start for token in text]
    for start, end in split_sentences(text.text, text.language):
        inside = starts[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        parts = math.ceil(len(inside) / _LONGEST_SENTENCE)
        cuts = [inside[part * len(inside) // parts] for part in range(1, parts)]
        yield from pairwise([start, *cuts, end])
