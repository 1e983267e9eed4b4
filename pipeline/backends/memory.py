"""How much memory a batch may count on, and how it is reused."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import torch

# By a cgroup's controller: its folder, its files of the limit and the use, and the key of the
# file cache in that use. Version 2 of cgroups names no controller.
_CGROUP_FILES = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def reuse_freed_memory() -> None:
    """Has glibc keep up to 256 MB that was freed, for blocks of up to 32 MB.

    Otherwise it hands a layer's results back to the system, and the next layer waits for new pages.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def free_bytes(device: torch.device, root: Path = Path("/")) -> int:
    if device.type == "cuda":
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    return min([psutil.virtual_memory().available, *_left_in_cgroups(root)])


def _left_in_cgroups(root: Path) -> Iterator[int]:
    """A container or a cluster's job has limits that the machine's own figure doesn't show."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        mount, limit, used, cache = _CGROUP_FILES[controller]
        own = Path(group.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / mount / each for each in (own, *own.parents)):
            with suppress(OSError, ValueError):  # No such group in here, or no limit on it.
                left = int((folder / limit).read_text()) - int((folder / used).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield left + int(counts.get(cache, 0))
