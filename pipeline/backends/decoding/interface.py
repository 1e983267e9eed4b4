"""What the two decoders have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pipeline.candidates import Checkpoint, Decoding


@dataclass(frozen=True, slots=True)
class Request:
    """One candidate to decode. Its seed is its own, so that its batch has no say in it."""

    decoding: Decoding
    seed: str


@dataclass(frozen=True, slots=True)
class Hypothesis:
    tokens: tuple[int, ...]
    """Those generated, forced ones and the end token included; not the decoder's start token."""
    log_probability: float

    def extended(self, token: int, log_probability: float) -> "Hypothesis":
        return Hypothesis((*self.tokens, token), self.log_probability + log_probability)


class Decoder(Protocol):
    batch_size: int
    """The most requests worth decoding at once."""

    def decode(
        self, input_ids: Sequence[int], requests: Sequence[Request], checkpoint: Checkpoint
    ) -> list[Hypothesis]:
        """One hypothesis for each request, in order."""
        ...
