"""Starting a server of our own on loopback, and talking to it."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

HOST = "127.0.0.1"
_PATIENCE_SECONDS = 600


class Refused(Exception):
    """The server answered with an error."""


class Client:
    """It keeps cookies, and follows no redirect."""

    def __init__(self, port: int, authorization: str = "", *, keep_alive: bool = False) -> None:
        self._connection = http.client.HTTPConnection(HOST, port, timeout=_PATIENCE_SECONDS)
        self.headers = {"Authorization": authorization} if authorization else {}
        self.cookies = SimpleCookie()
        self.location = ""
        """Where the last reply redirected to."""
        self._keep_alive = keep_alive

    def send(self, method: str, path: str, body: bytes | None = None, kind: str = "") -> bytes:
        headers = self.headers | ({"Content-Type": kind} if kind else {})
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{c.key}={c.coded_value}" for c in self.cookies.values())
        try:
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
            content = response.read()
        except BaseException:
            self._connection.close()
            raise
        if not self._keep_alive:
            self._connection.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        self.location = response.headers.get("Location", "")
        if response.status >= 400 or (self.location and "Authorization" in headers):
            raise Refused(f"{method} {path}: {response.status} {content[:300]!r}")
        return content

    def call(self, method: str, path: str, data: object = None) -> Any:
        body = None if data is None else json.dumps(data).encode()
        return json.loads(self.send(method, path, body, "application/json"))

    def submit(self, path: str, **fields: str) -> bytes:
        form = urlencode(fields).encode()
        return self.send("POST", path, form, "application/x-www-form-urlencoded")

    def close(self) -> None:
        self._connection.close()


@dataclass(frozen=True, slots=True)
class Server:
    port: int
    pid: int
    start_seconds: float
    """From launching it until it answered."""

    def megabytes(self) -> float:
        return psutil.Process(self.pid).memory_info().rss / 1e6

    def megabytes_with_helpers(self) -> float:
        """With what `multiprocessing` started: nehr's report process, but no worker."""
        children = psutil.Process(self.pid).children()
        helpers = [each for each in children if "multiprocessing" in " ".join(each.cmdline())]
        return self.megabytes() + sum(each.memory_info().rss for each in helpers) / 1e6


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)


@contextmanager
def serving(
    command: Sequence[str], variables: Mapping[str, str], folder: Path, port: int, health: str
) -> Iterator[Server]:
    log = folder / "server.log"
    with log.open("w") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, env=variables, cwd=folder, stdout=output, stderr=output, start_new_session=True
        )

    def answers() -> bool:
        if process.poll() is not None:
            raise SystemExit(f"{command[0]} ended before it answered:\n{log.read_text()}")
        with suppress(OSError, Refused):
            Client(port).send("GET", health)
            return True
        return False

    try:
        wait_until(answers, f"{command[0]} to answer")
        yield Server(port, process.pid, time.perf_counter() - began)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
