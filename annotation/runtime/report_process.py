"""Runs the site's heavy statistics in a child process, which ends when it has been idle.

In the web process, SciPy would stay in memory for good, and a large report would take turns
with the annotators' saves for the one core that Python's threads share.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec, TypeVar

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
        self._pool: ProcessPoolExecutor | None = None
        self._timer: threading.Timer | None = None

    def call(self, work: Callable[[], Result]) -> Result:
        with self._turn:
            if self not in _children:
                raise Unavailable("The site is stopping. Try again when it is back.")
            if self._pool is None or not multiprocessing.active_children():
                self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)
            try:
                return self._pool.submit(_run, work).result()
            except BrokenExecutor:
                self._pool = None
                raise Unavailable(
                    "The process that computes reports ended before it had finished. The usual "
                    "cause is too little memory: see the server's log, then try again."
                ) from None
            finally:
                self._restart_timer()

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(self._idle_seconds, self._end_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _end_if_idle(self) -> None:
        with self._turn:
            if self._pool and threading.current_thread() is self._timer:
                self._pool.shutdown()
                self._pool = None


_children: list[_Child] = []


@contextmanager
def report_process(idle_seconds: float = _IDLE_SECONDS) -> Iterator[None]:
    """Outside this block, as in a command, `in_report_process` is a plain call."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a file in the working folder could shadow a module.
    _children.append(_Child(idle_seconds))
    try:
        yield
    finally:
        _children.pop()
        for process in multiprocessing.active_children():
            process.kill()  # The pool would wait for a call that is under way.


def in_report_process(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """The child has its own connection, so call this outside any transaction."""
    work = partial(function, *args, **kwargs)
    return _children[-1].call(work) if _children else work()


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    if hasattr(os, "nice"):
        os.nice(5)  # Behind the site, ahead of its workers.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    django.setup()


def _end_with_the_parent() -> None:
    """The pool's process would outlive a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _run(work: Callable[[], Result]) -> Result:
    close_old_connections()
    return work()
