"""Decoding in batches that shrink until they fit in memory."""

import logging
from collections.abc import Sequence

import torch

from pipeline.backends.decoding.interface import Decoder, Hypothesis, Request
from pipeline.backends.devices import is_out_of_memory
from pipeline.candidates import Checkpoint

logger = logging.getLogger(__name__)


def decode_in_batches(
    decoder: Decoder, input_ids: Sequence[int], requests: Sequence[Request], checkpoint: Checkpoint
) -> list[Hypothesis]:
    """Halve a batch that runs out of memory and retry. Raises MemoryError if one row does."""
    hypotheses: list[Hypothesis] = []
    size = decoder.batch_size
    while batch := requests[len(hypotheses) : len(hypotheses) + size]:
        try:
            hypotheses += decoder.decode(input_ids, batch, checkpoint)
            continue
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        # Only here, past the handler, has the traceback let go of the failed batch's tensors.
        torch.cuda.empty_cache()
        if len(batch) == 1:
            raise MemoryError
        size = (len(batch) + 1) // 2
        logger.warning("Out of memory with %d candidates at once. Trying %d.", len(batch), size)
    return hypotheses
