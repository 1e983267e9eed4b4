"""Keeps the web process small after an import or an export."""

import ctypes
import math
import platform
import threading
import time
from typing import Any

from django.core.signals import request_finished, request_started

_M_ARENA_MAX = -8  # From glibc's malloc.h.
_LONG_REQUEST_SECONDS = 0.25


def return_freed_memory() -> None:
    """Call it before any thread starts.

    glibc gives each thread a heap of its own and keeps what was freed there, so every thread of
    the server would grow to the size of the largest request that it ever had.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    libc, request = ctypes.CDLL(None), threading.local()
    libc.mallopt(_M_ARENA_MAX, 1)

    def note_start(**_: Any) -> None:
        request.began = time.monotonic()

    def trim_if_long(**_: Any) -> None:
        # The server's own thread, which starts no request, ends one whose file is read slowly.
        if time.monotonic() - getattr(request, "began", math.inf) > _LONG_REQUEST_SECONDS:
            libc.malloc_trim(0)

    request_started.connect(note_start, weak=False)
    request_finished.connect(trim_if_long, weak=False)
