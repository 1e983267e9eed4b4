"""Choosing the next token of many rows at once, each with its own filters and random draws."""

import random
from collections.abc import Iterator, Sequence
from itertools import repeat

import torch
from torch import Tensor

from pipeline.backends.decoding.interface import Request
from pipeline.candidates import Decoding, Strategy

# Top-k keeps whatever ties with the k-th token, and ties are common in half precision.
ROOM_FOR_TIES = 8


class Sampler:
    """Temperature, then top-k, then top-p, as in transformers. A greedy row takes the best token.

    `positions` says, for each row of scores, which of the decodings it belongs to.
    """

    def __init__(
        self, decodings: Sequence[Decoding], vocabulary: int, device: torch.device
    ) -> None:
        top_ks = [_top_k(decoding, vocabulary) for decoding in decodings]
        self._has_top_k = [k < vocabulary for k in top_ks]
        widest = max((k for k in top_ks if k < vocabulary), default=0)
        self._shortlist = min(widest + ROOM_FOR_TIES, vocabulary)
        self._last_rank = torch.tensor([k - 1 for k in top_ks], device=device)
        self._temperature = torch.tensor([d.temperature or 1.0 for d in decodings], device=device)
        self._tail = torch.tensor([1 - (d.top_p or 1.0) for d in decodings], device=device)

    def choose(self, scores: Tensor, positions: Sequence[int], draws: Sequence[float]) -> Tensor:
        """Each row's token. Rows with a top-k look no further than a shortlist."""
        chosen = torch.empty(len(positions), dtype=torch.long, device=scores.device)
        for has_top_k in (True, False):
            members = [i for i, p in enumerate(positions) if self._has_top_k[p] is has_top_k]
            if not members:
                continue
            rows, its = chosen.new_tensor([members, [positions[i] for i in members]])
            group = scores if len(members) == len(positions) else scores.index_select(0, rows)
            tokens, probabilities = self.distribution(group, its, shortlist=has_top_k)
            columns = _draw(probabilities, scores.new_tensor([[draws[i]] for i in members]))
            chosen[rows] = tokens.gather(1, columns)[:, 0]
        return chosen

    def distribution(
        self, scores: Tensor, positions: Tensor, *, shortlist: bool
    ) -> tuple[Tensor, Tensor]:
        """The tokens that each row draws from, and their probabilities, up to a factor."""
        if shortlist:
            scores, tokens = scores.topk(self._shortlist)
            kth_best = scores.gather(1, self._last_rank[positions, None])
            scores = scores.masked_fill(scores < kth_best, -torch.inf)
        else:
            tokens = torch.arange(scores.shape[1], device=scores.device).expand_as(scores)
        probabilities = (scores / self._temperature[positions, None]).softmax(1)
        tail = self._tail[positions, None]
        ranked = probabilities.flip(1) if shortlist else _ascending(probabilities, tail)
        running = ranked.cumsum(1)
        if not shortlist:
            tail = tail - (1 - running[:, -1:])  # Less what was set to zero.
        dropped = torch.searchsorted(running, tail, right=True)
        least = ranked.gather(1, dropped.clamp_(max=ranked.shape[1] - 1))
        # On a CPU, a mask of booleans would take as long as all the rest.
        probabilities *= torch.ge(probabilities, least, out=ranked)
        return tokens, probabilities


def _ascending(probabilities: Tensor, tail: Tensor) -> Tensor:
    """Sorted, with zero for each that top-p need not weigh. Zeros sort five times as fast.

    Those are the ones that together can't fill half of the tail, or all of a row that has no tail.
    """
    floor = (tail / (2 * probabilities.shape[1])).where(tail > 0, torch.inf)
    rows = torch.ge(probabilities, floor, out=torch.empty_like(probabilities)).mul_(probabilities)
    if rows.device.type != "cpu":
        return rows.sort(dim=1).values
    rows.numpy().sort(axis=1)  # With vector instructions, some thirty times as fast as torch.
    return rows


def _draw(probabilities: Tensor, uniform: Tensor) -> Tensor:
    """The column at which each row's running total reaches its uniform draw."""
    total = probabilities.cumsum(1)
    if total.device.type != "cpu":
        # A GPU adds in another order, so its total may creep up or down at a filtered token.
        total = total.masked_fill_(probabilities == 0, 0.0).cummax(1).values
    reach = (uniform * total[:, -1:]).clamp_(min=torch.finfo(total.dtype).tiny)
    return torch.searchsorted(total, reach).clamp_(max=total.shape[1] - 1)


def _top_k(decoding: Decoding, vocabulary: int) -> int:
    if decoding.strategy is not Strategy.SAMPLE:
        return 1
    return min(decoding.top_k or vocabulary, vocabulary)


def draws_of(request: Request) -> Iterator[float]:
    """One for each step."""
    if request.decoding.strategy is not Strategy.SAMPLE:
        return repeat(0.0)
    return iter(random.Random(request.seed).random, None)
