"""Runs the site's heavy statistics in a child process, which ends when it has been idle.

In the web process, scikit-learn would stay in memory for good, and a large report would take turns
with the annotators' saves for the one core that Python's threads share.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ParamSpec, TypeVar

import django
from django.db import close_old_connections

from annotation.errors import Unavailable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_IDLE_SECONDS = 120
"""Long enough that someone who is reading a report waits for the child's start only once."""


class _Child:
    """Takes one call at a time, and starts with the first."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._turn = threading.Lock()
        self._process: Any = None
        self._timer: threading.Timer | None = None

    def call(self, work: Callable[[], Result]) -> Result:
        request = pickle.dumps(work)
        with self._turn:
            succeeded, outcome = self._ask(request)
            self._wind_timer()
        if not succeeded:
            raise outcome
        return outcome

    def kill(self) -> None:
        """A call that is under way fails."""
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()

    def _ask(self, request: bytes) -> tuple[bool, Any]:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process = self._process
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            raise Unavailable(
                "The process that computes reports ended before it had finished. The usual cause "
                "is too little memory: see the server's log, then try again."
            ) from None
        return pickle.loads(reply)

    def _wind_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(self._idle_seconds, self._end_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _end_if_idle(self) -> None:
        with self._turn:
            if threading.current_thread() is self._timer:
                self.kill()


_children: list[_Child] = []


@contextlib.contextmanager
def child_for_heavy_work(idle_seconds: float = _IDLE_SECONDS) -> Iterator[None]:
    """Outside this block, as in a command, `aside` is a plain call."""
    _children.append(_Child(idle_seconds))
    try:
        yield
    finally:
        _children.pop().kill()


def aside(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """The child has its own connection, so call this outside any transaction."""
    work = partial(function, *args, **kwargs)
    return _children[-1].call(work) if _children else work()


def _serve() -> None:
    """Until the parent's pipe closes, however the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    if hasattr(os, "nice"):
        os.nice(5)  # Behind the site, ahead of its workers.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    django.setup()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(pickle.dumps(_outcome(pickle.load(sys.stdin.buffer))), replies)
            replies.flush()


def _outcome(request: bytes) -> tuple[bool, Any]:
    try:
        close_old_connections()
        return True, pickle.loads(request)()
    except Exception as error:
        error.add_note(traceback.format_exc())  # A traceback doesn't survive pickling.
        return False, error


if __name__ == "__main__":
    _serve()
