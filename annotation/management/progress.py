"""Progress bars, on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(title: str, unit: str, total: int | None, done: int = 0) -> Any:
    """Redrawn seldom where it goes to a file, which keeps every state of it."""
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=title,
        unit=unit,
        total=total,
        initial=done,
        mininterval=interval,
        miniters=0,
        smoothing=0,
        dynamic_ncols=True,
    )
