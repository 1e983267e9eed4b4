"""Candidates from a served model: one request for each, since servers disagree about `n`."""

import hashlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from pipeline.candidates import (
    CHAT_PROMPT,
    CHAT_TOKENS,
    PLACEHOLDER,
    Candidate,
    Decoding,
    Generation,
    Strategy,
    document_seed,
)
from pipeline.presets import Preset
from pipeline.served.completions import Reply, Request
from pipeline.storable import storable

Generations = Generator[Callable[[], Generation]]


def summary_requests(preset: Preset, source: str, seed: int) -> list[Request]:
    """One for each of the preset's decodings."""
    prompt = storable((preset.prompt or CHAT_PROMPT).replace(PLACEHOLDER, source))
    shared: dict[str, Any] = {
        "model": preset.generator,
        "messages": [{"role": "user", "content": prompt}],
        "max_tokens": preset.max_tokens or CHAT_TOKENS,
        "logprobs": True,
    }
    if penalty := preset.repetition_penalty:
        shared["repetition_penalty"] = penalty
    seeds = (f"{document_seed(seed, source)}:{i}" for i in range(len(preset.decodings)))
    return [shared | _sampling(*pair) for pair in zip(preset.decodings, seeds, strict=True)]


def generation_of(preset: Preset, replies: Sequence[Reply]) -> Generation:
    candidates = (
        Candidate(reply.text, decoding, reply.log_probability, reply.token_count, reply.fault)
        for decoding, reply in zip(preset.decodings, replies, strict=True)
    )
    read = max(reply.prompt_tokens for reply in replies)
    return Generation(tuple(candidates), read, read)


def generate_each(preset: Preset, sources: Iterable[str], seed: int) -> Generations:
    """For each source, a function that waits for its candidates. Later ones are asked meanwhile."""
    from pipeline.served.client import ChatClient  # The client takes a second to import.

    def result(futures: list[Future[Reply]]) -> Generation:
        return generation_of(preset, [future.result() for future in futures])

    assert preset.server
    ahead: deque[list[Future[Reply]]] = deque()
    with ChatClient(preset.server) as client:
        for source in sources:
            ahead.append(list(map(client.submit, summary_requests(preset, source, seed))))
            if (len(ahead) - 1) * len(preset.decodings) >= preset.server.concurrency:
                yield partial(result, ahead.popleft())
        yield from (partial(result, futures) for futures in ahead)


def _sampling(decoding: Decoding, seed: str) -> dict[str, Any]:
    """A setting that isn't sent takes the server's own value, which may not be neutral."""
    # Some servers take 32 bits, signed.
    fields: dict[str, Any] = {
        "seed": int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4]) >> 1
    }
    if decoding.strategy is Strategy.GREEDY:
        return fields | {"temperature": 0}
    fields |= {"temperature": decoding.temperature or 1, "top_p": decoding.top_p or 1}
    return fields | {"top_k": decoding.top_k} if decoding.top_k else fields
