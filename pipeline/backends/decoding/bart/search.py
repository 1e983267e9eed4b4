"""Samples, greedy search and beams, advancing together through one tree of prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.backends.decoding.bart.beam import BeamSearch, Option
from pipeline.backends.decoding.bart.rules import Rules
from pipeline.backends.decoding.bart.tree import Prefix, PrefixTree
from pipeline.backends.decoding.interface import Hypothesis, Request
from pipeline.backends.decoding.sampling import Sampler, rank
from pipeline.candidates import Strategy


@dataclass(frozen=True, slots=True)
class Ranking:
    """The best next tokens of each row of the tree, best first."""

    rows: dict[Prefix, int]
    scores: Tensor
    tokens: Tensor
    log_probabilities: Tensor
    """Of the whole vocabulary, by token, before any rule."""

    def rows_of(self, hypotheses: Sequence[Hypothesis]) -> Tensor:
        return self.tokens.new_tensor([self.rows[hypothesis.tokens] for hypothesis in hypotheses])


class Search:
    """The device does the work of each row; the host reads back a few lists once a step."""

    def __init__(
        self, requests: Sequence[Request], rules: Rules, vocabulary: int, device: torch.device
    ) -> None:
        self._rules = rules
        self._beam_searches = {
            position: BeamSearch(request.decoding.beam_count, rules)
            for position, request in enumerate(requests)
            if request.decoding.strategy is Strategy.BEAM
        }
        self._hypotheses = [Hypothesis((), 0.0)] * len(requests)
        self._drawing = [i for i in range(len(requests)) if i not in self._beam_searches]
        self._sampler = Sampler(requests, rules.max_tokens, vocabulary, device)
        widths = [search.options_needed for search in self._beam_searches.values()]
        self._width = min(max([self._sampler.width, *widths]), vocabulary)

    def prefixes(self) -> list[Prefix]:
        """What is still being decoded. Sorted, so that rows with a common past are neighbours."""
        running = [self._hypotheses[position] for position in self._drawing]
        for search in self._beam_searches.values():
            running += [beam.hypothesis for beam in search.running]
        return sorted(hypothesis.tokens for hypothesis in running)

    def advance(self, tree: PrefixTree) -> None:
        log_probabilities = tree.grow(self.prefixes())
        scores = self._rules.apply(log_probabilities, tree.tokens)
        ranking = Ranking(tree.rows, *rank(scores, self._width), log_probabilities)
        if self._drawing:
            self._draw(ranking)
        for search in self._beam_searches.values():
            if search.running:
                search.advance(_options(search, ranking))

    def results(self) -> list[Hypothesis]:
        return [
            self._beam_searches[position].best if position in self._beam_searches else hypothesis
            for position, hypothesis in enumerate(self._hypotheses)
        ]

    def _draw(self, ranking: Ranking) -> None:
        running = [self._hypotheses[position] for position in self._drawing]
        rows = ranking.rows_of(running)
        step = len(running[0].tokens)
        ranks = self._sampler.choose(ranking.scores[rows], rows.new_tensor(self._drawing), step)
        tokens = ranking.tokens[rows, ranks[:, 0]]
        terms = ranking.log_probabilities[rows, tokens]
        for position, token, term in zip(
            self._drawing, tokens.tolist(), terms.tolist(), strict=True
        ):
            self._hypotheses[position] = self._hypotheses[position].extended(token, term)
        self._drawing = [
            position
            for position in self._drawing
            if not self._rules.is_finished(self._hypotheses[position].tokens)
        ]


def _options(search: BeamSearch, ranking: Ranking) -> list[list[Option]]:
    rows = ranking.rows_of([beam.hypothesis for beam in search.running])
    tokens = ranking.tokens[rows, : search.options_needed]
    scores = ranking.scores[rows, : search.options_needed]
    terms = ranking.log_probabilities[rows[:, None], tokens]
    return [
        list(map(Option, *columns))
        for columns in zip(tokens.tolist(), scores.tolist(), terms.tolist(), strict=True)
    ]
