"""Measuring what an agent's process takes: time, memory, threads and disk."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from .sandbox import SCRATCH, SCRATCH_BYTES, SCRATCH_FILES

TICK = 0.05
MOST_THREADS = 256

_GROWTH = 2_000_000


class CallTimer:
    """The seconds that one call of an agent has taken, read a tick at a time.

    While the agent or its referee is ready to run, only the agent's own processor time counts, so
    a busy machine costs it nothing. While both wait, the tick counts, so sleep is caught. Counting
    ticks, and not the clock, keeps a suspended machine from timing anyone out.
    """

    def __init__(self, agent: int, referee: int) -> None:
        self.seconds, self._agent, self._processes = 0.0, agent, {agent, referee}
        self._clock, self._used, self._peak = time.monotonic(), _used(agent), memory(agent)

    def tick(self) -> None:
        clock, used, size = time.monotonic(), _used(self._agent), memory(self._agent)
        # Fresh memory can be slow to come by, and the memory limit judges an agent that takes it.
        if size > self._peak + _GROWTH:
            self._peak = size
        elif _is_runnable(self._processes):
            self.seconds += max(0.0, min(used - self._used, clock - self._clock))
        else:
            self.seconds += TICK
        self._clock, self._used = clock, used


def _used(pid: int) -> float:
    with contextlib.suppress(psutil.Error):
        return sum(psutil.Process(pid).cpu_times()[:2])
    return 0.0


def _is_runnable(processes: Iterable[int]) -> bool:
    """Only Linux tells a thread that waits for a core from one that sleeps."""
    for pid in processes if sys.platform == "linux" else ():
        with contextlib.suppress(psutil.Error):
            threads = (psutil.Process(each.id) for each in psutil.Process(pid).threads())
            if any(each.status() == psutil.STATUS_RUNNING for each in threads):
                return True
    return False


def memory(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0


def excess(pid: int, folder: Path, megabytes: int) -> str:
    """What a process has too much of, if anything."""
    if memory(pid) > 1e6 * megabytes:
        return f"it used more than {megabytes:,} MB"
    if not (folder / SCRATCH).exists():
        return ""
    with contextlib.suppress(psutil.Error):
        if psutil.Process(pid).num_threads() > MOST_THREADS:
            return f"it started more than {MOST_THREADS} threads"
    size = 0
    with contextlib.suppress(OSError):
        for count, path in enumerate((folder / SCRATCH).rglob("*")):
            size += os.lstat(path).st_size
            if size > SCRATCH_BYTES or count > SCRATCH_FILES:
                return f"it wrote more than {SCRATCH_BYTES // 10**6} MB, or {SCRATCH_FILES:,} files"
    return ""
