"""The tree of all prefixes being decoded, in which each is computed and stored once."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from pipeline.backends.decoding.bart.attention import SourceMemory
from pipeline.backends.decoding.bart.layers import Embedding
from pipeline.backends.decoding.bart.network import Writer

Prefix = tuple[int, ...]


class PrefixTree:
    """Grows by one level a step. Nodes are only ever added, so nothing is copied or reordered."""

    def __init__(
        self,
        writer: Writer,
        embed: Embedding,
        source: Sequence[SourceMemory],
        start_token: int,
        capacity: int,
    ) -> None:
        self._writer = writer
        self._embed = embed
        self._source = source
        self._start_token = start_token
        self._pools = writer.new_pools(capacity)
        self._paths = torch.empty((1, 0), dtype=torch.long, device=writer.device)
        self.node_count = 0
        self.rows: dict[Prefix, int] = {(): 0}
        """Each prefix of the newest level, and its row."""
        self.tokens = self._paths
        """Each row's tokens, from the decoder's start token on."""

    def grow(self, prefixes: Iterable[Prefix]) -> Tensor:
        """Add a level of prefixes, each one token longer than one of the level before.

        The first level is the empty prefix. Returns each row's next-token log-probabilities.
        """
        rows = {prefix: row for row, prefix in enumerate(dict.fromkeys(prefixes))}
        new = slice(self.node_count, self.node_count + len(rows))
        parents, tokens, nodes = self._paths.new_tensor(
            [
                [self.rows[prefix[:-1]] for prefix in rows],
                [prefix[-1] if prefix else self._start_token for prefix in rows],
                list(range(new.start, new.stop)),
            ]
        )
        embedded = self._embed(tokens, self.tokens.shape[1])
        self.rows, self.node_count = rows, new.stop
        self.tokens = torch.cat([self.tokens[parents], tokens[:, None]], dim=1)
        self._paths = torch.cat([self._paths[parents], nodes[:, None]], dim=1)
        return self._writer.log_probabilities(embedded, self._source, self._pools, new, self._paths)
