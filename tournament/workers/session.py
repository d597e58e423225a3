"""The workers of one run, or of all the runs of a study."""

import contextlib
import dataclasses
import tempfile
from pathlib import Path
from typing import Any, Self

from ...scenarios import InputError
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
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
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

    def _metered(self, plan: Plan) -> Plan:
        """The plan, with its calls counted together with those of the session's other runs."""
        if plan.call_terms.call_limit is None:
            return plan
        if isinstance(self._workers, Cluster):
            raise InputError("call_limit is counted on one machine, so it can't hold on a cluster")
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="outbid-")
        terms = plan.call_terms._replace(meter=Path(self._scratch.name, "calls"))
        return dataclasses.replace(plan, call_terms=terms)

    def pool(self, plan: Plan) -> Pool:
        """The pool that plays this plan, in place of any earlier one."""
        return self._workers.pool(self._metered(plan), self._generation)

    def forget_agents(self) -> None:
        """Give the next pool fresh processes, since these may hold what an agent read before."""
        self._generation += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._workers.close()
        if self._scratch:
            self._scratch.cleanup()
