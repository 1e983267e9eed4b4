"""DeBERTa-v3's classifier, with less work than transformers' own forward pass does.

Texts are laid end to end, so nothing is padded. Relative positions are projected once, and not
for every batch. The last layer computes only the first token, which is all that the head reads.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor


def suits(model: Any) -> bool:
    """Whether the model is built as DeBERTa-v3 is, and is on the CPU, where this pays."""
    config = model.config
    return (
        config.model_type == "deberta-v2"
        and model.device.type == "cpu"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and not config.position_biased_input
        and not config.type_vocab_size
        and model.deberta.encoder.conv is None
    )


class PackedDeberta:
    def __init__(self, model: Any, longest: int) -> None:
        self._model = model
        encoder = model.deberta.encoder
        with torch.inference_mode():
            positions = encoder.get_rel_embedding()
            self._layers = [_Layer(layer, positions) for layer in encoder.layer]
            distances = encoder.get_rel_pos(torch.empty(longest, 1))[0]
        self._buckets = (distances + len(positions) // 2).clamp(0, len(positions) - 1)

    def logits(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """A row for each text, given as token ids. Call it in inference mode."""
        ids = torch.tensor([[token for text in texts for token in text]])
        rows = self._model.deberta.embeddings(ids, position_ids=ids)[0]
        buckets = [self._buckets[: len(text), : len(text)] for text in texts]
        for layer in self._layers:
            rows = layer(rows, buckets, firsts_only=layer is self._layers[-1])
        return self._model.classifier(self._model.pooler(rows[:, None]))


class _Layer:
    def __init__(self, layer: Any, positions: Tensor) -> None:
        self._layer = layer
        self._attention = layer.attention.self
        self._position_keys = self._heads(self._attention.key_proj(positions)).contiguous()
        self._position_queries = self._heads(self._attention.query_proj(positions)).contiguous()
        self._scale = (3 * self._attention.attention_head_size) ** -0.5

    def __call__(self, rows: Tensor, buckets: list[Tensor], *, firsts_only: bool) -> Tensor:
        lengths = [len(each) for each in buckets]
        keys = self._heads(self._attention.key_proj(rows)).split(lengths, 1)
        values = self._heads(self._attention.value_proj(rows)).split(lengths, 1)
        if firsts_only:
            rows = rows[[0, *accumulate(lengths[:-1])]]
            buckets = [each[:1] for each in buckets]
        queries = self._heads(self._attention.query_proj(rows))
        texts = zip(queries.split([len(b) for b in buckets], 1), keys, values, buckets, strict=True)
        attended = torch.cat([self._attend(*text) for text in texts])
        rows = self._layer.attention.output(attended, rows)
        return self._layer.output(self._layer.intermediate(rows), rows)

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, buckets: Tensor) -> Tensor:
        """`buckets[i, j]` is the position embedding for the distance from token j to token i."""
        used = slice(int(buckets[0, -1]), int(buckets[-1, 0]) + 1)
        index = (buckets - used.start).expand(len(keys), -1, -1)
        scores = (queries @ self._position_keys[:, used].mT).gather(2, index)
        scores += (self._position_queries[:, used] @ keys.mT).gather(1, index)
        scores.baddbmm_(queries, keys.mT, beta=self._scale, alpha=self._scale)
        return (scores.softmax(-1) @ values).transpose(0, 1).flatten(1)

    def _heads(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self._attention.num_attention_heads, -1)).transpose(0, 1)
