"""How much memory a model could take."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# torch maps this much of its libraries, which a limit on address space counts.
_MAPPED_BYTES = 3_000_000_000


def usable_memory() -> int:
    """Bytes that this process may grow to, within its container's limit and its own."""
    import psutil

    # A model that an earlier job loaded here is part of the process, and is not loaded twice.
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    if sys.platform == "linux":
        import resource

        limits += _container_limits()
        if (space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            limits.append(max(0, space - _MAPPED_BYTES))
    return int(min(limits))


def gpu_memory() -> int | None:
    """None on a machine that only launches the job."""
    import torch

    if not torch.cuda.is_available():
        return None
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()


def _container_limits() -> Iterator[int]:
    for file in _limit_files():
        # A group with no limit has no such file, or says "max".
        with suppress(OSError, ValueError):
            yield int(file.read_text())


def _limit_files() -> Iterator[Path]:
    """Of this process's control group and those above it, in versions 2 and 1."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for each in (group, *group.parents):
            if not controllers:
                yield _CGROUPS / each / "memory.max"
            elif controllers == "memory":
                yield _CGROUPS / "memory" / each / "memory.limit_in_bytes"
