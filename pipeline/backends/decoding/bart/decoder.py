"""The tuned decoder's way in: which models it takes, and decoding a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from pipeline.backends.decoding.bart.network import Reader, Writer
from pipeline.backends.decoding.bart.rules import Rules, other_settings
from pipeline.backends.decoding.bart.search import Search
from pipeline.backends.decoding.bart.tree import PrefixTree
from pipeline.backends.decoding.bart.weights import ACTIVATIONS, VARIANTS
from pipeline.backends.decoding.interface import Hypothesis, Request
from pipeline.candidates import Checkpoint


def can_tune(model: Any) -> bool:
    """Whether the tuned decoder would do exactly what `generate` does with this model."""
    config = model.config
    return (
        config.model_type in VARIANTS
        and config.is_encoder_decoder
        and config.activation_function in ACTIVATIONS
        and getattr(config, "quantization_config", None) is None
        and not other_settings(model.generation_config)
    )


@dataclass
class BartDecoder:
    reader: Reader
    writer: Writer
    rules: Rules
    batch_size: int = 128

    def decode(
        self, input_ids: Sequence[int], requests: Sequence[Request], checkpoint: Checkpoint
    ) -> list[Hypothesis]:
        device = self.writer.device
        rows = sum(request.decoding.beam_count for request in requests)
        tree = PrefixTree(
            self.writer,
            self.reader.embed_output,
            self.reader.read(torch.tensor(input_ids, device=device), checkpoint),
            self.rules.start_token,
            capacity=rows * self.rules.max_tokens,
        )
        search = Search(requests, self.rules, tree, self.writer.vocabulary, device)
        while search.prefixes():
            checkpoint()
            search.advance()
        return search.results()
