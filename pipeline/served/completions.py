"""From the body of a server's answer to a `Reply`."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import msgspec

from pipeline.candidates import Fault
from pipeline.replies import fault_of, without_reasoning
from pipeline.storable import storable

Request = Mapping[str, Any]
"""The JSON body of a chat completion."""

_UNKNOWN_LOG_PROBABILITY = -9999  # OpenAI's, for a token outside its top 20.
_SMALLEST_CONTEXT = 256
_LARGEST_COUNT = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    """Without reasoning."""
    raw: str = ""
    """All that the model wrote."""
    fault: Fault | None = None
    log_probability: float | None = None
    token_count: int | None = None
    """Of `text`, where that is known."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    """Like `prompt_tokens`, 0 where the server gave no count."""
    model: str = ""
    """What the server says that it ran."""
    refused_fields: tuple[str, ...] = ()
    """Optional fields that the request went without, since the server takes none with them."""


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text", "")) for part in self.content)
        return self.content or ""


class _Token(msgspec.Struct):
    token: str = ""
    logprob: float | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None
    model: str | None = None
    system_fingerprint: str | None = None


def read_reply(request: Request, body: str) -> Reply:
    """Raises ValueError if the body is no chat completion."""
    parts = _parts(body)
    choices = [part.choices[0] for part in parts if part.choices]
    messages = [message for choice in choices if (message := choice.message or choice.delta)]
    if not messages:
        raise ValueError("it has no message")
    content = "".join(message.text for message in messages)
    refusal = "".join(message.refusal or "" for message in messages)
    apart = "".join(m.reasoning or m.reasoning_content or "" for m in messages)
    text, ends = without_reasoning(content), {choice.finish_reason for choice in choices}
    reasoned = bool(apart) or text != content.strip()
    tokens = [t for choice in choices if choice.logprobs for t in choice.logprobs.content or ()]
    tokens = _after_reasoning(tokens, text) if reasoned else tokens
    usage = parts[-1].usage or _Usage()
    read, written = (min(max(n or 0, 0), _LARGEST_COUNT) for n in msgspec.structs.astuple(usage))
    fault = fault_of(text, cut="length" in ends, refused=bool(refusal) or "content_filter" in ends)
    return Reply(
        text=storable(text or refusal),
        raw=storable(f"<think>{apart}</think>" * bool(apart) + content + refusal),
        fault=Fault.TOO_LONG if _was_cut_in_silence(request, read) else fault,
        log_probability=_total(tokens),
        token_count=len(tokens) or (None if reasoned else written or None),
        prompt_tokens=read,
        completion_tokens=written,
        model=storable(" ".join(filter(None, (parts[0].model, parts[0].system_fingerprint)))[:255]),
    )


def _parts(body: str) -> list[_Completion]:
    """One, unless the server streams though it wasn't asked to, as `transformers serve` does."""
    events = re.findall(r"^data: ?(?!\s*\[DONE\])(.+)", body, re.MULTILINE)
    # Unlike msgspec, `json` reads half a surrogate pair, and -Infinity.
    parts = [msgspec.convert(json.loads(text), _Completion) for text in events or [body]]
    if events and not any(choice.finish_reason for part in parts for choice in part.choices):
        raise ValueError("its stream broke off")
    return parts


def _after_reasoning(tokens: list[_Token], text: str) -> list[_Token]:
    """Those from where the text starts; none if they don't spell it."""
    start = "".join(each.token for each in tokens).rfind(text) if text else -1
    ends = accumulate(len(each.token) for each in tokens)
    return [each for each, end in zip(tokens, ends, strict=True) if 0 <= start < end]


def _total(tokens: list[_Token]) -> float | None:
    terms = [each.logprob for each in tokens if each.logprob is not None]
    known = all(math.isfinite(term) and term > _UNKNOWN_LOG_PROBABILITY for term in terms)
    return math.fsum(terms) if known and 0 < len(terms) == len(tokens) else None


def _was_cut_in_silence(request: Request, tokens_read: int) -> bool:
    """Ollama drops what doesn't fit its context, and then counts fewer tokens than words."""
    words = sum(len(message["content"].split()) for message in request["messages"])
    return _SMALLEST_CONTEXT <= tokens_read < 0.9 * words
