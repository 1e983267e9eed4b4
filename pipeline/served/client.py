"""Asks one server, several requests at once, and says what each of its errors means."""

import json
import logging
import os
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx2
import openai

from pipeline.candidates import Fault
from pipeline.errors import NehrError, ServerUnusable
from pipeline.served.completions import Reply, Request, read_reply
from pipeline.served.server import Server
from pipeline.storable import storable

logger = logging.getLogger(__name__)

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
PATIENCE_SECONDS = 1800
"""How long a server may say that it is busy, and answer nothing, before it counts as unusable."""

_OPTIONAL_FIELDS = {"logprobs": "log.?prob", "response_format": "response_format|json.?schema"}
_OPTIONAL_FIELDS |= {"seed": r"\bseed\b"}
_NO_QUOTA = re.compile("insufficient_quota|credit balance|insufficient (?:balance|credits)", re.I)
_WRONG_KEY = re.compile("api.key.(?:is )?(?:not.valid|invalid)|(?:invalid|incorrect).api.key", re.I)
_TOO_LONG = re.compile(
    "context.(?:length|size|window)|(?:prompt|input) is too long|max(?:imum)?.model.len"
    "|exceeds the maximum number of tokens|request too large",
    re.IGNORECASE,
)
_NO_MODEL = re.compile("(?:invalid|unknown).model|model.{0,200}(?:not.found|not exist)", re.I)
_FILTERED = re.compile("content_filter|content_policy|invalid_prompt")
_SHORTEST_SECRET = 12  # Shorter keys, such as "ollama", are words that a summary may hold.


class _Busy(Exception):
    """The server asks us to wait. Its argument is for how many seconds, or None."""


class _Passing(Exception):
    """A failure that may pass. Its argument is the error to raise if it doesn't."""


class ChatClient:
    """For the length of a `with` block. It uses only the given server and the key in the given
    variable, whatever the OPENAI_* variables say, and follows no redirect.
    """

    def __init__(self, server: Server) -> None:
        self._server, self._key = server, read_key(server)
        hooks = {"request": [self._set_headers]}
        self._client = openai.OpenAI(
            base_url=server.url,
            api_key="set by _set_headers",
            max_retries=0,
            timeout=httpx2.Timeout(server.timeout_seconds, connect=10),
            http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks),
        )
        self._threads = ThreadPoolExecutor(server.concurrency, "request")
        self._refused: frozenset[str] = frozenset()
        self._alone = threading.Lock()
        self._has_answered = False
        self._resume_at = 0.0
        self._busy_since: float | None = None
        self._stopped = threading.Event()
        self._why_stopped = "The requests were cancelled."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Waits for the requests in flight, which are paid for, and sends no more."""
        self._stopped.set()
        self._threads.shutdown(cancel_futures=True)
        self._client.close()

    def submit(
        self, request: Request, keep: Callable[[Reply], object] = lambda _: None
    ) -> Future[Reply]:
        """`keep` is given the reply before its thread sends another request.

        The future raises `ServerUnusable` if every request would fail alike, and otherwise a
        `NehrError` if this one did.
        """
        return self._threads.submit(self._answer, request, keep)

    def _answer(self, request: Request, keep: Callable[[Reply], object]) -> Reply:
        reply = None
        # Requests go singly until one is answered, so that a wrong key is sent only once.
        with nullcontext() if self._has_answered else self._alone:
            if not self._has_answered:
                reply = self._ask_or_stop(request)
        reply = reply or self._ask_or_stop(request)
        keep(reply)
        return reply

    def _ask_or_stop(self, request: Request) -> Reply:
        try:
            return self._ask(request)
        except ServerUnusable as error:
            if not self._stopped.is_set():
                self._why_stopped = str(error)
                self._stopped.set()
            raise ServerUnusable(self._why_stopped) from None

    def _ask(self, request: Request) -> Reply:
        failures, next_at, backoff = 0, 0.0, FIRST_WAIT_SECONDS
        while True:
            self._wait_until(next_at)
            try:
                if reply := self._send(request):
                    return reply
            except _Busy as busy:
                self._pause_all(max(busy.args[0] or backoff, 0.01))
            except _Passing as passing:
                if (failures := failures + 1) == ATTEMPTS:
                    raise passing.args[0] from None
                next_at = time.monotonic() + backoff
            backoff = min(2 * backoff, LONGEST_WAIT_SECONDS)

    def _wait_until(self, moment: float) -> None:
        while not self._stopped.wait(max(moment, self._resume_at) - time.monotonic()):
            if time.monotonic() >= self._resume_at:
                return
        raise ServerUnusable(self._why_stopped)

    def _pause_all(self, seconds: float) -> None:
        now = time.monotonic()
        self._busy_since = since = self._busy_since or now
        if now + seconds - since > PATIENCE_SECONDS:
            raise ServerUnusable(
                f"{self._named} is overloaded or limits your rate, and would take no request for "
                f"over {PATIENCE_SECONDS / 60:g} minutes. Retry later."
            )
        if now >= self._resume_at and seconds >= 10:
            logger.warning("%s is busy or limits your rate. Waiting %.0f s.", self._named, seconds)
        self._resume_at = max(self._resume_at, now + seconds)

    def _send(self, request: Request) -> Reply | None:
        """None if the request is to be sent again without a field that the server refused."""
        body = {**request, **self._server.extra_fields}
        refused = self._refused.intersection(body)
        if "max_tokens" in refused:
            body["max_completion_tokens"] = body["max_tokens"]
        body = {k: v for k, v in body.items() if k not in (*refused, *self._server.omit_fields)}
        try:
            answer = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            text = answer.text if len(self._key) < _SHORTEST_SECRET else self._hidden(answer.text)
            reply = read_reply(request, text)
        except openai.APIStatusError as error:
            return self._on_refusal(error.response, body)
        except openai.APIConnectionError as error:
            raise _Passing(self._no_answer(error)) from None
        except ValueError as error:
            cause = f"{self._named} sent no chat completion ({self._quoted(str(error))})."
            kind = NehrError if self._has_answered else ServerUnusable
            raise _Passing(kind(f'{cause} Check "server", which usually ends in /v1.')) from None
        self._has_answered, self._busy_since = True, None
        return replace(reply, refused_fields=tuple(sorted(refused - {"max_tokens"})))

    def _on_refusal(self, response: httpx2.Response, body: dict[str, Any]) -> Reply | None:
        status, text = response.status_code, response.text
        said = f"{status}: {self._quoted(_message(text))}"
        if status == 402 or _NO_QUOTA.search(text):
            raise ServerUnusable(f"{self._named} says that the key's quota is used up ({said}).")
        if status in (401, 403) or _WRONG_KEY.search(text):
            variable = self._server.api_key_variable
            advice = 'Name its variable in the preset\'s "api_key_variable".'
            fault = f"refused the key in {variable}" if variable else "wants a key"
            advice = "Correct it where the worker runs, and restart that." if variable else advice
            raise ServerUnusable(f"{self._named} {fault} ({said}). {advice}")
        if status == 413 or _TOO_LONG.search(text):
            return Reply(fault=Fault.TOO_LONG)
        if status in (429, 503, 529):
            raise _Busy(_retry_after(response.headers))
        if status in (408, 409) or status >= 500:
            kind = ServerUnusable if status in (502, 504) else NehrError
            raise _Passing(kind(f"{self._named} failed {ATTEMPTS} times in a row ({said})."))
        if _FILTERED.search(text):
            return Reply(raw=said, fault=Fault.REFUSAL)
        if status not in (400, 422) or _NO_MODEL.search(text):
            advice = 'Check the preset\'s "server", which usually ends in /v1, and its "generator".'
            raise ServerUnusable(f"{self._named} has no such model or address ({said}). {advice}")
        for name, sign in {**_OPTIONAL_FIELDS, "max_tokens": "max_completion_tokens"}.items():
            if name in body and re.search(sign, _message(text), re.IGNORECASE):
                self._refused |= {name}
                return None
        if (body.keys() - {"model", "messages"}) & set(re.findall(r"\w+", _message(text))):
            advice = 'Change that setting in the preset, or list it in "omit_fields".'
            raise ServerUnusable(f"{self._named} refused a setting ({said}). {advice}")
        raise NehrError(f"{self._named} refused the request ({said}).")

    def _no_answer(self, error: openai.APIConnectionError) -> NehrError:
        if isinstance(error.__cause__, httpx2.ReadTimeout):
            return NehrError(
                f"{self._named} gave no reply in {self._server.timeout_seconds:g} seconds, "
                f'{ATTEMPTS} times. Raise the preset\'s "timeout_seconds", or lower "concurrency".'
            )
        cause = self._quoted(str(error.__cause__ or error))
        return ServerUnusable(f'{self._named} can\'t be reached ({cause}). Check "server".')

    def _set_headers(self, request: httpx2.Request) -> None:
        """In place of the client's, to which it adds from OPENAI_CUSTOM_HEADERS and others."""
        headers = {"Host": request.url.netloc.decode(), "User-Agent": "nehr"}
        headers |= {"Content-Type": "application/json", "Content-Length": str(len(request.content))}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request.headers = httpx2.Headers(headers)

    @property
    def _named(self) -> str:
        return f"The server at {self._server.url}"

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "***") if self._key else text

    def _quoted(self, text: str) -> str:
        return storable(" ".join(self._hidden(text).split())[:300].rstrip("."))


def read_key(server: Server) -> str:
    if not (variable := server.api_key_variable):
        return ""
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        fault = "holds characters that no key has" if key else "is not set"
        raise ServerUnusable(
            f"The environment variable {variable} {fault}. Set it to the key for {server.url} "
            "where the worker runs, and restart that."
        )
    return key


def _message(body: str) -> str:
    """Servers put it in `error.message`, `error`, `message` or `detail`."""
    try:
        found = json.loads(body)
    except ValueError:
        return body
    for key in ("error", "message", "detail"):
        if isinstance(found, dict):
            found = found.get(key) or found
    return str(found)


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    except ValueError:
        return None
