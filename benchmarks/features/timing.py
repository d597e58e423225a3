"""What a feature is, and its CPU time with that of every process that it starts."""

import contextlib
import ctypes
import functools
import gc
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import psutil

from .. import forget_solutions

_SET_CHILD_SUBREAPER = 36


class Work(NamedTuple):
    job: Callable[[], object]
    command: str = ""
    """The words after `outbid` that do the same, if there are any."""


Feature = Callable[[int], Work]
"""Given the scale, 1 or 10, it writes its input in the current folder, which is not timed."""


def python_seconds(feature: Feature, scale: int) -> float:
    with _prepared(feature, scale) as work:
        return _seconds(work.job)


def command_seconds(feature: Feature, scale: int) -> float | None:
    with _prepared(feature, scale) as work:
        words = [sys.executable, "-m", "outbid", *shlex.split(work.command)]
        job = functools.partial(subprocess.run, words, capture_output=True, check=True)
        return _seconds(job) if work.command else None


@contextlib.contextmanager
def _prepared(feature: Feature, scale: int) -> Iterator[Work]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        forget_solutions()
        yield feature(scale)


def _seconds(job: Callable[[], object]) -> float:
    if sys.platform == "linux":
        # The parent of a worker's processes ends as an orphan, and would take their time with it.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    gc.collect()  # Or one feature would pay for the garbage of those before it.
    this = psutil.Process()
    earlier = set(this.children())  # Such as another benchmark's fork server, which never ends.
    start = _spent(this)
    job()
    while children := set(this.children()) - earlier:
        psutil.wait_procs(children)
    return _spent(this) - start


def _spent(this: psutil.Process) -> float:
    """By this process, and by all that it started or adopted and that have ended."""
    times = this.cpu_times()
    return time.process_time() + times.children_user + times.children_system
