"""BART in parts: the embeddings, what runs once for a source, and what runs at every step."""

import gc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from pipeline.backends.decoding.bart import attention
from pipeline.backends.decoding.bart.attention import Paths, Sources
from pipeline.backends.decoding.bart.layers import (
    DecoderLayer,
    Embedding,
    EncoderLayer,
    SourceProjection,
)
from pipeline.backends.decoding.bart.weights import Weights
from pipeline.backends.linear import dtype_name
from pipeline.candidates import Checkpoint
from pipeline.precision import Precision


class Embeddings:
    """On the CPU they use the model's tensors without a copy."""

    def __init__(self, model: Any, device: torch.device) -> None:
        weights = Weights(model.config, model.state_dict(), device, Precision.FLOAT32, pack=False)
        self.source = Embedding(weights.under("model.encoder"))
        self.output = Embedding(weights.under("model.decoder"))


class Reader:
    """The encoder. In float32 on the CPU it uses the model's tensors without a copy."""

    def __init__(self, model: Any, device: torch.device, precision: Precision) -> None:
        config = model.config
        weights = Weights(config, model.state_dict(), device, precision, pack=False)
        encoder, decoder = weights.under("model.encoder"), weights.under("model.decoder")
        self._layers = [
            EncoderLayer(encoder.under(f"layers.{i}")) for i in range(config.encoder_layers)
        ]
        self._norm = encoder.norm("layer_norm", present=weights.variant.norm_first)
        self._projections = [
            SourceProjection(
                decoder.under(f"layers.{i}.encoder_attn"), config.decoder_attention_heads
            )
            for i in range(config.decoder_layers)
        ]

    def read(self, hidden: Tensor, checkpoint: Checkpoint) -> Iterator[Tensor]:
        """The embedded source, as each layer of the decoder attends to it."""
        for layer in self._layers:
            checkpoint()
            hidden = layer(hidden)
        hidden = self._norm(hidden)
        return (project(hidden) for project in self._projections)


class Writer:
    """The decoder's layers and the output layer, packed for few rows at a time."""

    def __init__(self, model: Any, device: torch.device, precision: Precision) -> None:
        config = model.config
        weights = Weights(config, model.state_dict(), device, precision, pack=True)
        decoder = weights.under("model.decoder")
        self._layers = [
            DecoderLayer(decoder.under(f"layers.{i}")) for i in range(config.decoder_layers)
        ]
        self._norm = decoder.norm("layer_norm", present=weights.variant.norm_first)
        output = weights.tensor("lm_head.weight")
        self._output = weights.dense(output, weights.tensor("final_logits_bias")[0])
        self.precision = dtype_name(self._output.dtype)
        self._heads = config.decoder_attention_heads
        self._head_size = config.d_model // self._heads
        self._dtype = output.dtype
        self._longest_source = config.max_position_embeddings
        self.device = device
        self.vocabulary = len(output)

    def new_pools(self, nodes: int) -> list[Tensor]:
        """Room for each layer's keys and values. A CPU gives memory only to what is written."""
        shape = (2, nodes, self._heads, self._head_size)
        return [torch.empty(shape, dtype=self._dtype, device=self.device) for _ in self._layers]

    def new_sources(self, slots: int) -> Sources:
        if not attention.pads(self.device):
            return attention.SeparateSources()
        shape = (len(self._layers), 2, slots, self._heads, self._longest_source, self._head_size)
        return attention.PaddedSources(torch.empty(shape, dtype=self._dtype, device=self.device))

    def bytes_for(self, nodes: int) -> int:
        """Of one document's keys and values, with those of its source."""
        position = len(self._layers) * 2 * self._heads * self._head_size * self._dtype.itemsize
        return (nodes + self._longest_source) * position

    def log_probabilities(
        self,
        hidden: Tensor,
        nodes: Tensor,
        pools: Sequence[Tensor],
        paths: Paths,
        sources: Sources,
    ) -> Tensor:
        """For each embedded row's next token. Its path has its ancestors' nodes, then its own."""
        for number, (layer, pool) in enumerate(zip(self._layers, pools, strict=True)):
            hidden = layer(hidden, nodes, pool, paths, partial(sources.attend, number))
        logits = self._output(self._norm(hidden)).float()
        return torch.log_softmax(logits, 1, out=logits)


@dataclass(frozen=True, slots=True)
class Network:
    embeddings: Embeddings
    reader: Reader
    writer: Writer

    @classmethod
    def of(
        cls, model: Any, device: torch.device, precision: Precision, reload: Callable[[], Any]
    ) -> "Network":
        """Weights that were read leave memory only when the whole mapped file does. So a part
        that copies them takes them from a model that `reload` maps afresh.
        """
        on_cpu = device.type == "cpu"
        writer = Writer(reload() if on_cpu else model, device, precision)
        gc.collect()
        copies = on_cpu and precision is Precision.FAST
        reader = Reader(reload() if copies else model, device, precision)
        gc.collect()
        return cls(Embeddings(model, device), reader, writer)
