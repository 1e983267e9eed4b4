"""What a generator is asked for, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

Checkpoint = Callable[[], None]
"""Called between steps of slow work; it raises to stop that work."""

DEFAULT_BEAMS = 4


class Strategy(StrEnum):
    BEAM = "beam"
    GREEDY = "greedy"
    SAMPLE = "sample"


@dataclass(frozen=True, slots=True)
class Decoding:
    """How one candidate is decoded. A filter that is None is off."""

    strategy: Strategy
    beams: int | None = None
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None

    @property
    def beam_count(self) -> int:
        """1 where there is no beam search. A single beam is greedy search."""
        return (self.beams or DEFAULT_BEAMS) if self.strategy is Strategy.BEAM else 1


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    decoding: Decoding
    log_probability: float
    """Total, under the model itself: before temperature, filters or n-gram blocking."""
    token_count: int

    @property
    def mean_log_probability(self) -> float:
        return self.log_probability / max(self.token_count, 1)


@dataclass(frozen=True, slots=True)
class Generation:
    candidates: tuple[Candidate, ...]
    """One for each decoding, in its order, repeats included."""
    source_tokens: int
    """Like `tokens_read`, it counts the prompt and special tokens around the source too."""
    tokens_read: int
    least_tokens: int = 0
    """The generator writes no summary shorter than this."""

    @property
    def truncated(self) -> bool:
        return self.tokens_read < self.source_tokens


class Generator(Protocol):
    name: str
    revision: str | None

    def generate(
        self,
        source: str,
        decodings: Sequence[Decoding],
        seed: int,
        checkpoint: Checkpoint | None = None,
    ) -> Generation: ...
