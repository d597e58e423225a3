"""The workers of one run, or of all the runs of a study."""

import contextlib
from typing import Any, Self

from ..jobs import Plan
from .cluster import Cluster
from .local_workers import LocalWorkers
from .pool import Pool


class Session:
    """Workers on this machine or on a Dask cluster, which keep their processes from run to run.

    Attributes:
        folders: The output folders in which it has begun a run.
        confirmed: The versions of agents, each with its folder, whose stored matches it has tested.
    """

    def __init__(self, workers: int | None = None, scheduler: Any = None) -> None:
        self._workers = LocalWorkers(workers) if scheduler is None else Cluster(scheduler)
        self._generation = 0
        self.folders: set[object] = set()
        self.confirmed: set[tuple[object, int]] = set()

    @classmethod
    def of(
        cls, workers: "int | Session | None", scheduler: Any
    ) -> "contextlib.AbstractContextManager[Session]":
        """A new session, or the one given, which its owner will close."""
        if isinstance(workers, Session):
            return contextlib.nullcontext(workers)
        return cls(workers, scheduler)

    def pool(self, plan: Plan) -> Pool:
        """The pool that plays this plan, in place of any earlier one."""
        return self._workers.pool(plan, self._generation)

    def forget_agents(self) -> None:
        """Give the next pool fresh processes, since these may hold what an agent read before."""
        self._generation += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._workers.close()
