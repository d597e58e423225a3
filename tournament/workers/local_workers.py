"""This machine's workers, kept from one plan to the next, since each takes a second to start."""

import functools

from ...core import machine
from ...scenarios import InputError
from ..jobs import Plan
from ..memory import workers_that_fit
from .executors import Executor, InProcess, PickledPlan, Worker
from .launchers import Launcher, new_launcher
from .pool import Pool

MOST_WORKERS = 1_024

_WORKERS_A_LAUNCHER = 8
"""One fork server could not keep up with more, where each match needs fresh processes."""


class LocalWorkers:
    """Up to `workers` executors, which start when they are needed.

    The default is one for each core, or as many as the memory holds.
    """

    def __init__(self, workers: int | None = None) -> None:
        if workers is not None and not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"workers must be from 1 to {MOST_WORKERS:,}, not {workers}")
        self._size = workers
        self._kind: tuple[bool, bool, int] | None = None
        self._executors: list[InProcess | Worker] = []
        self._launchers: list[Launcher] = []
        self._pool = Pool([])

    def pool(self, plan: Plan, generation: int) -> Pool:
        """The pool, which plays this plan from now on."""
        self._plan = plan
        self._pickled = functools.cache(lambda: PickledPlan(plan, generation))
        fitting = workers_that_fit(plan)
        size = self._size or min(machine.cores(), fitting, MOST_WORKERS)
        size = size if plan.is_built_in else plan.concurrency or size
        if (kind := (plan.is_built_in, plan.needs_sandbox, size)) != self._kind:
            self.close()
            self._pool, self._kind = Pool([self._add] * size), kind
        for each in self._executors:
            each.plan = plan if isinstance(each, InProcess) else self._pickled()
        return self._pool

    def _add(self) -> Executor:
        # Matches that mostly wait ask little of a fork server, and each server holds much memory.
        each = self._plan.concurrency or _WORKERS_A_LAUNCHER
        if len(self._executors) == len(self._launchers) * each + self._plan.is_built_in:
            self._launchers.append(new_launcher())
        here = not self._launchers
        self._executors.append(
            InProcess(self._plan) if here else Worker(self._pickled(), self._launchers[-1])
        )
        return self._executors[-1]

    def close(self) -> None:
        for each in self._launchers:  # First, so that no thread waits for one that is starting.
            each.close()
        self._pool.close()
        self._executors, self._launchers = [], []
