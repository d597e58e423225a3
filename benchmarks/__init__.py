"""Benchmarks, each beside a peer in the same run: `python -m benchmarks [NAME...]`.

A benchmark is a module of this package whose `compare()` yields a `Comparison` for each figure, or
a line of text where the target is a limit.
Modules whose names begin with an underscore are not benchmarks.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

# Benchmarks empty part of the cache, so they have one of their own.
CACHE = Path(__file__).parents[1] / "build" / "benchmark-cache"


class Comparison(NamedTuple):
    """Two rates in one unit, where more is better, and the ratio that ours should reach."""

    work: str
    unit: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    def __str__(self) -> str:
        verdict = "met" if self.ratio >= (self.target or 0) else "missed"
        goal = f" (target {self.target:.3g}, {verdict})" if self.target else ""
        return (
            f"{self.work}: {self.ratio:,.2f} times {self.peer}{goal}\n"
            f"  Outbid {self.ours:,.0f} {self.unit}; {self.peer} {self.theirs:,.0f} {self.unit}"
        )


def rates(*jobs: Callable[[], float], trials: int = 3) -> list[float]:
    """Each job's best rate: the work that it says it did, over this process's CPU time.

    The jobs take turns, so that a busy spell on the machine falls on all of them. The first turn
    warms up, and does not count. Time in child processes is not seen.
    """
    turns = [[_rate(job) for job in jobs] for _ in range(trials + 1)]
    return [max(each) for each in zip(*turns[1:], strict=True)]


def _rate(job: Callable[[], float]) -> float:
    start = time.process_time()
    return job() / (time.process_time() - start)


def forget_solutions() -> None:
    """Make the next job solve its networks, even those that an earlier job solved."""
    shutil.rmtree(CACHE / "solutions", ignore_errors=True)


@contextlib.contextmanager
def two_cores() -> Iterator[None]:
    """Benchmarks are pinned to one core, so take two of those that the shell may use."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(os.getppid()))[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)
