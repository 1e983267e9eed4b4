"""Beam search, with the same scores, order and stopping rules as transformers'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from pipeline.backends.decoding.bart.rules import Rules
from pipeline.backends.decoding.interface import Hypothesis


@dataclass(frozen=True, slots=True)
class Option:
    """A token that a beam could take next."""

    token: int
    score: float
    log_probability: float


@dataclass(frozen=True, slots=True)
class Beam:
    hypothesis: Hypothesis
    score: np.float32
    """Summed in float32, so that near ties fall as they do in transformers."""


class BeamSearch:
    def __init__(self, size: int, rules: Rules) -> None:
        self._size = size
        self._rules = rules
        self._finished: list[Beam] = []
        self.running = [Beam(Hypothesis((), 0.0), np.float32(0))]
        self.options_needed = size * max(2, 1 + len(rules.end_tokens))
        """Enough that `size` beams go on, even if every beam's best tokens end it."""

    def advance(self, options: Sequence[Sequence[Option]]) -> None:
        """Take one step, given the best options of each running beam."""
        extended = [
            Beam(
                beam.hypothesis.extended(option.token, option.log_probability),
                beam.score + np.float32(option.score),
            )
            for beam, its_options in zip(self.running, options, strict=True)
            for option in its_options
            if option.score > -math.inf
        ]
        self.running = []
        for rank, beam in enumerate(_best(extended, self.options_needed)):
            tokens = beam.hypothesis.tokens
            if not self._rules.is_finished(tokens):
                self.running.append(beam)
            elif rank < self._size:
                self._finished.append(Beam(beam.hypothesis, self._penalized(beam, len(tokens))))
        self._finished = _best(self._finished, self._size)
        self.running = self.running[: self._size] if self._could_improve() else []

    @property
    def best(self) -> Hypothesis:
        # Nothing finishes only if the model's scores are not numbers.
        return self._finished[0].hypothesis if self._finished else Hypothesis((), math.nan)

    def _could_improve(self) -> bool:
        rules = self._rules
        if len(self._finished) < self._size:
            return True
        if rules.early_stopping is True or not self.running:
            return False
        leader = self.running[0]
        gains_by_length = rules.early_stopping == "never" and rules.length_penalty > 0
        length = rules.max_tokens if gains_by_length else len(leader.hypothesis.tokens)
        return bool(self._penalized(leader, length) > self._finished[-1].score)

    def _penalized(self, beam: Beam, length: int) -> np.float32:
        return beam.score / np.float32(length**self._rules.length_penalty)


def _best(beams: list[Beam], count: int) -> list[Beam]:
    return sorted(beams, key=attrgetter("score"), reverse=True)[:count]
