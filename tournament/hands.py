"""The things that play jobs on this machine."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

from ..agents import Fault, FaultError
from ..agents.plugins import pickling
from ..agents.plugins.plugin import Plugin
from .jobs import Job, Outcome, Plan
from .schedule import label
from .supervisor import Supervisor, WorkerLostError

_TRIES = 3


class Hand(Protocol):
    def start(self) -> None:
        """Wait until it is ready to play."""

    def play(self, jobs: Sequence[Job]) -> Sequence[Outcome | None]:
        """The outcomes of the first few jobs. The rest, and any with None, are left for later."""

    def close(self) -> None:
        """Stop at once. Another thread may be waiting in `start` or `play`."""


class OwnHand:
    """Plays in this process, which is safe when every entrant is a built-in."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._closed = plan, threading.Event()

    def start(self) -> None:
        pass

    def play(self, jobs: Sequence[Job]) -> Sequence[Outcome | None]:
        return self.plan.play(jobs, self._closed.is_set)

    def close(self) -> None:
        self._closed.set()


class Order:
    """A plan, pickled for workers, with what their supervisors need to know of it."""

    def __init__(self, plan: Plan) -> None:
        plugins = [each for each in plan.roster.values() if isinstance(each, Plugin)]
        self.pickled = pickling.dumps(plan)
        self.move_timeout = plan.move_timeout
        self.memory_limit = plan.memory_limit if plugins else None
        self.shared = any(not each.isolated for each in plugins)


class WorkerHand:
    """Plays in a supervised process, and starts another when that one is lost.

    Its `order` may be changed between plays.
    """

    def __init__(self, order: Order) -> None:
        self.order = order
        self._supervisor: Supervisor | None = None
        self._closed = False
        self._lock = threading.Lock()

    def start(self) -> None:
        with contextlib.suppress(WorkerLostError):  # The first job will try again.
            self._ready()

    def _ready(self) -> Supervisor:
        with self._lock:
            if self._closed:
                raise InterruptedError("the run was stopped")
            order, supervisor = self.order, self._supervisor
            limits = order.move_timeout, order.memory_limit
            if supervisor and not supervisor.closed and supervisor.limits != limits:
                supervisor.close()
            if not supervisor or supervisor.closed:
                supervisor = self._supervisor = Supervisor(*limits)
        supervisor.hold(order.pickled)
        return supervisor

    def play(self, jobs: Sequence[Job]) -> Sequence[Outcome | None]:
        try:
            outcomes: Sequence[Outcome | None] = self._call(Plan.play, jobs)
        except WorkerLostError as lost:
            index = min(lost.job, len(jobs) - 1)
            return [*[None] * index, self._judge(jobs[index], lost)]
        last = outcomes[-1]
        if isinstance(last, Fault) and last.kind in ("crash", "memory"):
            # Its process may have been killed from outside, or starved by another.
            return [*outcomes[:-1], self._judge(jobs[len(outcomes) - 1], None)]
        return outcomes

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        """`function(plan, job, *arguments)` in the worker. May raise FaultError."""
        try:
            return self._call(function, job, *arguments)
        except WorkerLostError as lost:
            if lost.seat is None:
                raise
            raise FaultError(Fault(job.line_up[lost.seat], lost.kind, lost.message)) from None

    def _judge(self, job: Job, lost: WorkerLostError | None) -> Outcome:
        """Blame an entrant for a lost process only if it happens again in a fresh one.

        The first may have been killed from outside, or spoilt by an earlier match. Two plug-ins in
        one process share its memory, so a match that used too much is tried with each on its own.
        So is one in which Outbid's code failed, since a plug-in beside it may have changed it.
        """
        if lost and lost.kind == "timeout" and lost.seat is not None:
            return Fault(job.line_up[lost.seat], lost.kind, lost.message)
        isolate = lost is None or lost.kind == "memory"
        for _ in range(_TRIES):
            try:
                outcome: Outcome = self._call(_play_one, job, isolate, shared=not isolate)
            except WorkerLostError as again:
                if again.seat is not None and (isolate or again.kind != "memory"):
                    return Fault(job.line_up[again.seat], again.kind, again.message)
                isolate, lost = True, again
            else:
                return outcome
        raise RuntimeError(f"Outbid failed in {label(job.line_up)}, through no entrant:\n{lost}")

    def _call(self, function: Callable[..., Any], *arguments: Any, shared: bool = True) -> Any:
        supervisor = self._ready()
        supervisor.shared = shared and self.order.shared
        return supervisor.call(function, *arguments)

    def close(self) -> None:
        with self._lock:
            self._closed, supervisor = True, self._supervisor
        if supervisor:
            supervisor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _play_one(plan: Plan, job: Job, isolate: bool) -> Outcome | None:
    return (plan.isolating() if isolate else plan).play([job])[0]
