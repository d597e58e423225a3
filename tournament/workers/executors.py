"""What plays jobs on this machine: this process, or a worker's supervised ones."""

import contextlib
import itertools
import pickle
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ...agents import Fault, FaultError
from ...agents.plugins import pickling
from ...agents.plugins.plugin import Plugin
from ...agents.plugins.submission_source import Submission
from ..inputs import Inputs
from ..jobs import Job, Outcome, Plan
from ..schedule import LineUp, label
from ..software import deciding_play
from . import preload, referee
from .child import Context
from .launchers import Launcher, new_launcher
from .placement import group_of, referee_group, unpack_once
from .supervisor import Limits, ProcessLostError, Supervisor

_TRIES = 3
_MOST_REFEREES = 8


class Batch(NamedTuple):
    outcomes: Sequence[Outcome | None]
    """Those of the first few jobs. The rest, and any with None, are left for later."""
    inputs: dict[str, Inputs]
    """What each trusted agent among them has read."""


class Executor(Protocol):
    def start(self) -> None:
        """Wait until it is ready to play."""

    def play(self, jobs: Sequence[Job]) -> Batch: ...

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        """`function(plan, job, *arguments)`, where the job would be played. Raises FaultError."""

    def close(self) -> None:
        """Stop at once. Another thread may be waiting in any of the other methods."""


class InProcess:
    """Plays in this process, which is safe when every entrant is a built-in."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._closed = plan, threading.Event()

    def start(self) -> None:
        pass

    def play(self, jobs: Sequence[Job]) -> Batch:
        return Batch(self.plan.play(jobs, self._closed.is_set), {})

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        return function(self.plan, job, *arguments)

    def close(self) -> None:
        self._closed.set()


class PickledPlan:
    """A plan for workers, with what they need to know of it before they unpickle it."""

    def __init__(self, plan: Plan, generation: int = 0) -> None:
        """No process that has played one `generation` plays another."""
        plugins = {key: each for key, each in plan.roster.items() if isinstance(each, Plugin)}
        self.names = {key: each.name for key, each in plugins.items()}
        self.pickled, self.generation, self.source = (
            pickling.dumps(plan),
            generation,
            deciding_play(),
        )
        self.limits = Limits(plan.move_timeout, plan.memory_limit) if plugins else None
        self.groups = {key: group_of(each) for key, each in plugins.items()}
        self.local = {key for key, each in plugins.items() if not each.isolated}
        # A submission is pickled without its files.
        sources = {key: each.source for key, each in plugins.items()}
        self.submissions = {
            k: (v, v.files) for k, v in sources.items() if isinstance(v, Submission)
        }
        wanted = preload.names_for(plan.game, plan.roster.values()) if plugins else set()
        self.preload = sorted(wanted) + [preload.SANDBOX] * plan.needs_sandbox

    def group(self, line_up: LineUp) -> str:
        return referee_group(self.groups.get(name, "") for name in line_up)

    def unpack(self, line_up: LineUp, launcher: Launcher) -> None:
        """Put a line-up's submissions where a launcher's processes will look for them."""
        for source, files in filter(None, map(self.submissions.get, line_up)):
            unpack_once(source, files, launcher)


class Worker:
    """Plays one job at a time in a referee's process, and starts another when that one is lost.

    It keeps a referee for each group of agents that it has met lately. Its `plan` may be changed
    between plays.
    """

    def __init__(self, plan: PickledPlan, launcher: Launcher | None = None) -> None:
        self.plan, self._launcher, self._owns_launcher = (
            plan,
            launcher or new_launcher(),
            not launcher,
        )
        self._referees: dict[tuple[int, str], tuple[Supervisor, bytes]] = {}
        """By generation and group, each with the plan that it holds. The last was used last."""
        self._closed, self._lock = False, threading.Lock()

    def start(self) -> None:
        with contextlib.suppress(ProcessLostError):  # The first job will try again.
            self._referee("")

    def play(self, jobs: Sequence[Job]) -> Batch:
        if any(self.plan.groups.values()):
            group = self.plan.group(jobs[0].line_up)
            jobs = list(
                itertools.takewhile(lambda job: self.plan.group(job.line_up) == group, jobs)
            )
        try:
            batch = Batch(*self._call(jobs, Plan.play, jobs))
        except ProcessLostError as lost:
            index = min(lost.job, len(jobs) - 1)
            return self._judge(jobs, index, lost)
        last = batch.outcomes[-1]
        if isinstance(last, Fault) and last.kind in ("crash", "memory"):
            # Its process may have been killed from outside, or starved by another.
            return self._judge(jobs, len(batch.outcomes) - 1, None)
        return batch

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        try:
            return self._call([job], function, job, *arguments)[0]
        except ProcessLostError as lost:
            if lost.seat is None:
                raise
            name = self.plan.names[job.line_up[lost.seat]]
            raise FaultError(Fault(name, lost.kind, lost.message)) from None

    def _judge(self, jobs: Sequence[Job], index: int, lost: ProcessLostError | None) -> Batch:
        """Blame an entrant for a lost process only if it happens again in a fresh one.

        The first may have been killed from outside, or spoilt by an earlier match. A plug-in shares
        the referee's memory, so a match that used too much is tried with each on its own. So is
        one in which Outbid's code failed, since a plug-in beside it may have changed it.
        """
        job, earlier = jobs[index], [None] * index
        isolate = lost is None or lost.kind == "memory"
        for _ in range(_TRIES):
            if lost and lost.kind == "timeout" and lost.seat is not None:
                break
            try:
                outcomes, inputs = self._call([job], _play_one, job, isolate, isolate=isolate)
                return Batch([*earlier, *outcomes], inputs)
            except ProcessLostError as again:
                lost = again
                if again.seat is not None and (isolate or again.kind != "memory"):
                    break
                isolate = True
        assert lost
        if lost.seat is None:
            raise RuntimeError(
                f"Outbid failed in {label(job.line_up)}, through no entrant:\n{lost}"
            )
        return Batch([*earlier, Fault(job.line_up[lost.seat], lost.kind, lost.message)], {})

    def _call(
        self,
        jobs: Sequence[Job],
        function: Callable[..., Any],
        *arguments: Any,
        isolate: bool = False,
    ) -> tuple[Any, dict[str, Inputs]]:
        plan, group = self.plan, "" if isolate else self.plan.group(jobs[0].line_up)
        supervisor, held = self._referee(group)
        names = tuple({name for job in jobs for name in job.line_up}) if plan.groups else ()
        plan.unpack(names, self._launcher)
        supervisor.limits = plan.limits
        supervisor.holds_agents = not isolate and not plan.local.isdisjoint(names)
        with self._lock:
            self._referees[plan.generation, group] = supervisor, plan.pickled
        request = None if held is plan.pickled else plan.pickled, function, arguments
        reply, inputs = pickle.loads(supervisor.ask(pickle.dumps(request)))
        if isinstance(reply, RuntimeError):
            lost = supervisor.lost("exception", str(reply))
            raise ProcessLostError(lost.job, None, lost.kind, lost.message)
        if isinstance(reply, BaseException):
            raise reply
        return reply, inputs

    def _referee(self, group: str) -> tuple[Supervisor, bytes]:
        plan, referees = self.plan, self._referees
        with self._lock:
            if self._closed:
                raise InterruptedError("the run was stopped")
            for place, (key, (supervisor, _)) in enumerate(reversed(list(referees.items()))):
                if supervisor.closed or key[0] != plan.generation or place >= _MOST_REFEREES:
                    referees.pop(key)[0].close()
            kept = referees.pop((plan.generation, group), None)
            found = kept or (Supervisor(self._launcher, plan.preload), b"")
            referees[plan.generation, group] = found
        if not kept:
            found[0].begin(referee.serve, Context.here(), plan.source)
        return found

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for supervisor, _ in self._referees.values():
                supervisor.close()
        if self._owns_launcher:
            self._launcher.close()


def _play_one(plan: Plan, job: Job, isolate: bool) -> Sequence[Outcome | None]:
    return (plan.isolating() if isolate else plan).play([job])
