"""How much of the machine this process may use, under a container's or a cluster's limits."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def cores() -> int:
    import loky

    return int(loky.cpu_count())


def memory() -> int:
    """The bytes that this process and those that it starts may hold together."""
    return min([psutil.virtual_memory().total, *_quotas()])


def address_space() -> float:
    """The bytes that `ulimit -v` still leaves this process."""
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            return limit - process.memory_info().vms
    return float("inf")


def _quotas() -> Iterator[int]:
    """The memory limits of this process's control groups and of those above, in both versions."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controller, group in (line.split(":", 2) for line in lines):
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            own = PurePosixPath(group.lstrip("/"))
            for each in (own, *own.parents):
                with contextlib.suppress(OSError, ValueError):
                    yield int((_GROUPS / controller / each / name).read_text())
