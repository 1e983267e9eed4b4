"""Choosing the next token of many rows at once, each with its own filters and random draws."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from pipeline.backends.decoding.interface import Request
from pipeline.candidates import Decoding, Strategy

# Top-k keeps whatever ties with the k-th token, and ties are common in half precision.
ROOM_FOR_TIES = 8


def rank(scores: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Each row's `width` best scores and their tokens, best first."""
    if scores.device.type == "cpu" and width == scores.shape[1]:
        # NumPy sorts with vector instructions, several times as fast as torch.
        tokens = torch.from_numpy((-scores).numpy().argsort(axis=1))
        return scores.gather(1, tokens), tokens
    return scores.topk(width)


class Sampler:
    """Temperature, then top-k, then top-p, as in transformers. A greedy row takes the best token.

    Scores come ranked, best first, and only the first `width` are needed.
    """

    def __init__(
        self, requests: Sequence[Request], steps: int, vocabulary: int, device: torch.device
    ) -> None:
        decodings = [request.decoding for request in requests]
        top_ks = [_top_k(decoding, vocabulary) for decoding in decodings]
        self.width = min(max(top_ks, default=1) + ROOM_FOR_TIES, vocabulary)
        self._last_rank = torch.tensor([k - 1 for k in top_ks], device=device)
        self._temperature = torch.tensor([d.temperature or 1.0 for d in decodings], device=device)
        self._tail = torch.tensor([1 - (d.top_p or 1.0) for d in decodings], device=device)
        self._draws = torch.tensor([_draws(request, steps) for request in requests], device=device)

    def probabilities(self, ranked_scores: Tensor, rows: Tensor) -> Tensor:
        """The distribution that each of `rows` draws from, over its ranked tokens."""
        scores = ranked_scores / self._temperature[rows, None]
        kth_best = scores.gather(1, self._last_rank[rows, None])
        scores = scores.masked_fill(scores < kth_best, -torch.inf)
        mass_from_here_on = scores.softmax(1).flip(1).cumsum(1).flip(1)
        outside_nucleus = mass_from_here_on <= self._tail[rows, None]
        outside_nucleus[:, 0] = False
        return scores.masked_fill(outside_nucleus, -torch.inf).softmax(1)

    def choose(self, ranked_scores: Tensor, rows: Tensor, step: int) -> Tensor:
        """The rank of each row's token, as a column."""
        cumulative = self.probabilities(ranked_scores, rows).cumsum(1)
        # Scaled by the total, so that rounding can't carry a draw past the last allowed token.
        target = self._draws[rows, step, None] * cumulative[:, -1:]
        return (cumulative < target).sum(1, keepdim=True)


def _top_k(decoding: Decoding, vocabulary: int) -> int:
    if decoding.strategy is not Strategy.SAMPLE:
        return 1
    return min(decoding.top_k or vocabulary, vocabulary)


def _draws(request: Request, steps: int) -> list[float]:
    if request.decoding.strategy is not Strategy.SAMPLE:
        return [0.0] * steps
    stream = random.Random(request.seed)
    return [stream.random() for _ in range(steps)]
