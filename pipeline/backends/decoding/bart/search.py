"""Samples, greedy search and beams of several documents, advancing together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.backends.decoding.bart.beam import BeamSearch, Option
from pipeline.backends.decoding.bart.network import Network
from pipeline.backends.decoding.bart.rules import Rules
from pipeline.backends.decoding.bart.tree import Prefix, PrefixTrees
from pipeline.backends.decoding.interface import Hypothesis, Request
from pipeline.backends.decoding.sampling import Sampler, draws_of
from pipeline.candidates import Checkpoint, Decoding

_SAMPLES_IN_CACHE = 48  # Each has scores for the whole vocabulary, which are read many times.


@dataclass(slots=True)
class _Sample:
    position: int
    draws: Iterator[float]
    best: Hypothesis
    running: bool = True


class Search:
    """The device does the work of each row; the host reads back a few lists once a step."""

    def __init__(
        self, network: Network, rules: Rules, decodings: Sequence[Decoding], slots: int
    ) -> None:
        self._network, self._rules = network, rules
        self._trees = PrefixTrees(network, rules, slots, sum(d.beam_count for d in decodings))
        self._sampler = Sampler(decodings, network.writer.vocabulary, network.writer.device)
        self._documents: dict[int, list[BeamSearch | _Sample]] = {}

    def add(
        self, slot: int, input_ids: Sequence[int], requests: Sequence[Request], check: Checkpoint
    ) -> None:
        tokens = torch.tensor(input_ids, device=self._network.writer.device)
        embedded = self._network.embeddings.source(tokens, slice(len(tokens)))
        self._trees.start(slot, self._network.reader.read(embedded, check))
        self._documents[slot] = [
            BeamSearch(request.decoding.beam_count, self._rules)
            if request.decoding.beam_count > 1
            else _Sample(position, draws_of(request), Hypothesis((), 0.0))
            for position, request in enumerate(requests)
        ]

    def remove(self, slot: int) -> None:
        del self._documents[slot]

    def advance(self) -> dict[int, list[Hypothesis]]:
        running = [
            (slot, each) for slot, its in self._documents.items() for each in its if each.running
        ]
        samples = [(slot, each) for slot, each in running if isinstance(each, _Sample)]
        searches = [(slot, each) for slot, each in running if isinstance(each, BeamSearch)]
        drawing = [(slot, sample.best.tokens) for slot, sample in samples]
        beams = [(slot, b.hypothesis.tokens) for slot, search in searches for b in search.running]
        log_probabilities = self._trees.grow(drawing + beams)
        at_once = _SAMPLES_IN_CACHE if log_probabilities.is_cpu else max(len(samples), 1)
        for start in range(0, len(samples), at_once):
            part = slice(start, start + at_once)
            its = [each for _, each in samples[part]]
            self._advance_samples(its, drawing[part], log_probabilities)
        if searches:
            self._advance_beams([each for _, each in searches], beams, log_probabilities)
        over = [s for s, its in self._documents.items() if not any(each.running for each in its)]
        return {slot: [each.best for each in self._documents.pop(slot)] for slot in over}

    def _advance_samples(
        self, samples: Sequence[_Sample], prefixes: Sequence[Prefix], log_probabilities: Tensor
    ) -> None:
        rows, scores = self._scores(prefixes, log_probabilities)
        positions, draws = [each.position for each in samples], [next(s.draws) for s in samples]
        tokens = self._sampler.choose(scores, positions, draws)
        terms = log_probabilities[rows, tokens]
        for sample, token, term in zip(samples, tokens.tolist(), terms.tolist(), strict=True):
            sample.best = sample.best.extended(token, term)
            sample.running = not self._rules.is_finished(sample.best.tokens)

    def _advance_beams(
        self, searches: Sequence[BeamSearch], prefixes: Sequence[Prefix], log_probabilities: Tensor
    ) -> None:
        rows, scores = self._scores(prefixes, log_probabilities)
        needed = max(search.options_needed for search in searches)
        scores, tokens = scores.topk(min(needed, scores.shape[1]))
        terms = log_probabilities[rows[:, None], tokens]
        by_beam = zip(tokens.tolist(), scores.tolist(), terms.tolist(), strict=True)
        for search in searches:
            search.advance([list(map(Option, *next(by_beam))) for _ in search.running])

    def _scores(
        self, prefixes: Sequence[Prefix], log_probabilities: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each prefix's row in the trees, and its next tokens' scores under the rules."""
        trees = self._trees
        rows = trees.tokens.new_tensor([trees.rows[prefix] for prefix in prefixes])
        scores = log_probabilities.index_select(0, rows)
        self._rules.apply(scores, trees.tokens[rows], [len(tokens) for _, tokens in prefixes])
        return rows, scores
