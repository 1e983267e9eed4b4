"""Samples, greedy search and beams, advancing together through one tree of prefixes."""

from collections.abc import Sequence

import torch
from torch import Tensor

from pipeline.backends.decoding.bart.beam import BeamSearch, Option
from pipeline.backends.decoding.bart.rules import Rules
from pipeline.backends.decoding.bart.tree import Prefix, PrefixTree
from pipeline.backends.decoding.interface import Hypothesis, Request
from pipeline.backends.decoding.sampling import Sampler


class Search:
    """The device does the work of each row; the host reads back a few lists once a step."""

    def __init__(
        self,
        requests: Sequence[Request],
        rules: Rules,
        tree: PrefixTree,
        vocabulary: int,
        device: torch.device,
    ) -> None:
        self._rules = rules
        self._tree = tree
        self._beam_searches = {
            position: BeamSearch(request.decoding.beam_count, rules)
            for position, request in enumerate(requests)
            if request.decoding.beam_count > 1
        }
        self._hypotheses = [Hypothesis((), 0.0)] * len(requests)
        self._drawing = [i for i in range(len(requests)) if i not in self._beam_searches]
        self._sampler = Sampler(requests, rules.max_tokens, vocabulary, device)

    def prefixes(self) -> list[Prefix]:
        """What is still being decoded. Sorted, so that rows with a common past are neighbours."""
        running = [self._hypotheses[position] for position in self._drawing]
        for search in self._beam_searches.values():
            running += [beam.hypothesis for beam in search.running]
        return sorted(hypothesis.tokens for hypothesis in running)

    def advance(self) -> None:
        log_probabilities = self._tree.grow(self.prefixes())
        if self._drawing:
            self._advance_samples(log_probabilities)
        for search in self._beam_searches.values():
            if search.running:
                self._advance_beams(search, log_probabilities)

    def results(self) -> list[Hypothesis]:
        return [
            self._beam_searches[position].best if position in self._beam_searches else hypothesis
            for position, hypothesis in enumerate(self._hypotheses)
        ]

    def _advance_samples(self, log_probabilities: Tensor) -> None:
        running = [self._hypotheses[position] for position in self._drawing]
        rows, scores = self._scores(running, log_probabilities)
        tokens = self._sampler.choose(scores, self._drawing, step=len(running[0].tokens))
        terms = log_probabilities[rows, tokens]
        extended = map(Hypothesis.extended, running, tokens.tolist(), terms.tolist())
        for position, hypothesis in zip(self._drawing, extended, strict=True):
            self._hypotheses[position] = hypothesis
        self._drawing = [
            position
            for position in self._drawing
            if not self._rules.is_finished(self._hypotheses[position].tokens)
        ]

    def _advance_beams(self, search: BeamSearch, log_probabilities: Tensor) -> None:
        rows, scores = self._scores([beam.hypothesis for beam in search.running], log_probabilities)
        scores, tokens = scores.topk(min(search.options_needed, scores.shape[1]))
        terms = log_probabilities[rows[:, None], tokens]
        by_beam = zip(tokens.tolist(), scores.tolist(), terms.tolist(), strict=True)
        search.advance([list(map(Option, *columns)) for columns in by_beam])

    def _scores(
        self, hypotheses: Sequence[Hypothesis], log_probabilities: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each hypothesis's row in the tree, and its next tokens' scores under the rules."""
        tree = self._tree
        rows = tree.tokens.new_tensor([tree.rows[hypothesis.tokens] for hypothesis in hypotheses])
        scores = log_probabilities.index_select(0, rows)
        self._rules.apply(scores, tree.tokens[rows])
        return rows, scores
