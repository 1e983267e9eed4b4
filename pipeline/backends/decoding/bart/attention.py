"""Attention over keys and values that are stored once, however many rows read them.

Queries, keys, values and results all have the shape (rows, heads, head size).
"""

import warnings

import torch
from torch import Tensor
from torch.nn import functional


class SourceMemory:
    """One layer's keys and values of the source."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self._keys = keys.transpose(0, 1).contiguous()[None]
        self._values = values.transpose(0, 1).contiguous()[None]

    def attend(self, queries: Tensor) -> Tensor:
        # The rows pass for the positions of one sequence, so that they share the keys.
        queries = queries.transpose(0, 1)[None]
        result = functional.scaled_dot_product_attention(queries, self._keys, self._values)
        return result[0].transpose(0, 1)


class GatheredPaths:
    """Each row attends to its own path through a pool of nodes, by copying that path out."""

    def __init__(self, paths: Tensor) -> None:
        self._paths = paths

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(
            queries[:, :, None],
            keys[self._paths].transpose(1, 2),
            values[self._paths].transpose(1, 2),
        )[:, :, 0]


class SparsePaths:
    """The same, reading the pool in place. On a CPU, copying costs more than the arithmetic."""

    def __init__(self, paths: Tensor, heads: int, pool_size: int) -> None:
        head_numbers = torch.arange(heads, device=paths.device)[:, None]
        self._columns = (paths[:, None] * heads + head_numbers).flatten(0, 1)
        rows, length = self._columns.shape
        with warnings.catch_warnings(action="ignore"):  # That sparse tensors are in beta.
            self._pattern = torch.sparse_csr_tensor(
                torch.arange(rows + 1, device=paths.device) * length,
                self._columns.flatten(),
                torch.zeros(rows * length, device=paths.device),
                size=(rows, pool_size * heads),
                device=paths.device,
                check_invariants=False,
            )

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        scores = torch.sparse.sampled_addmm(
            self._pattern,
            queries.flatten(0, 1),
            keys.flatten(0, 1).T,
            beta=0.0,
            alpha=queries.shape[2] ** -0.5,
        )
        weights = scores.values().view_as(self._columns).softmax(1)
        return functional.embedding_bag(
            self._columns, values.flatten(0, 1), mode="sum", per_sample_weights=weights
        ).view_as(queries)


Paths = GatheredPaths | SparsePaths


def prepare_paths(paths: Tensor, pool: Tensor) -> Paths:
    """`paths` has a row of node numbers for each query; `pool` is any layer's keys."""
    if pool.device.type == "cpu" and pool.dtype == torch.float32:
        return SparsePaths(paths, heads=pool.shape[1], pool_size=len(pool))
    return GatheredPaths(paths)
