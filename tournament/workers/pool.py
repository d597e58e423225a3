"""Sharing jobs among workers."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ...agents import Fault, RunStoppedError
from ..inputs import Inputs
from ..jobs import Job
from ..packing import Packed
from .executors import Batch, Executor

_BATCH = 512


Inbox = queue.SimpleQueue[list[Job]]


class Played(NamedTuple):
    outcomes: list[tuple[Job, Packed | Fault]]
    inputs: dict[str, Inputs]


class Pool:
    """Executors that are started when there is work for them, each driven by a thread."""

    def __init__(self, makers: Sequence[Callable[[], Executor]]) -> None:
        self._makers, self._size = list(makers), len(makers)
        self._started: dict[Inbox, tuple[Executor, threading.Thread]] = {}
        self._idle: list[Inbox] = []
        self._reports = queue.SimpleQueue[tuple[Inbox, list[Job], Batch] | BaseException]()

    def run(self, function: Callable[..., Any], job: Job, *arguments: Any) -> Any:
        """`function(plan, job, *arguments)`, where the job would be played. Not during `play`."""
        if not self._started:
            self._start_one()
        if not self._idle:
            self._next_report()
        return self._started[self._idle[-1]][0].run(function, job, *arguments)

    def play(
        self, jobs: Iterator[Job], count: int, order: Callable[[Job], Any]
    ) -> Iterator[Played]:
        """Yield outcomes as they come. An entrant's jobs after a fault of its own are left out.

        `order` is the key by which the jobs are sorted. If a match stops the run, that is raised
        once the others under way have ended.
        """
        while self._makers and len(self._started) < count:
            self._start_one()
        left: list[Job] = []  # Those handed out but not reached, from the last to the first.
        failed: dict[str, Job] = {}
        played, busy, stop = Played([], {}), 0, None

        def upcoming() -> Iterator[Job]:
            while not stop and (job := left.pop() if left else next(jobs, None)):
                if not failed or all(job <= failed.get(name, job) for name in job.line_up):
                    yield job

        while True:
            share = min(_BATCH, max(1, count // (2 * self._size)))
            while given := list(itertools.islice(upcoming(), share if self._idle else 1)):
                if not self._idle:
                    left.append(given[0])
                    break
                self._idle.pop().put(given)
                busy += 1
            if played.outcomes:  # Only now, so that no executor waits while these are stored.
                yield played
            if stop and not busy:
                raise stop
            if not busy and not left:
                return
            given, batch = self._next_report()
            busy -= bool(given)
            played = Played([], batch.inputs)
            for job, outcome in itertools.zip_longest(given, batch.outcomes):
                if outcome is None:
                    left.append(job)
                elif isinstance(outcome, RunStoppedError):
                    stop = stop or outcome
                else:
                    played.outcomes.append((job, outcome))
                if isinstance(outcome, Fault):
                    failed[outcome.entrant] = min(job, failed.get(outcome.entrant, job))
            left.sort(key=order, reverse=True)
            count -= len(played.outcomes)

    def _next_report(self) -> tuple[list[Job], Batch]:
        if isinstance(report := self._reports.get(), BaseException):
            raise report
        self._idle.append(report[0])
        return report[1:]

    def _start_one(self) -> None:
        executor, inbox = self._makers.pop(0)(), Inbox()

        def drive() -> None:
            try:
                executor.start()
                self._reports.put((inbox, [], Batch([], {})))
                while jobs := inbox.get():
                    self._reports.put((inbox, jobs, executor.play(jobs)))
            except BaseException as error:
                self._reports.put(error)

        thread = threading.Thread(target=drive, daemon=True)
        self._started[inbox] = executor, thread
        thread.start()

    def close(self) -> None:
        for inbox, (executor, _) in self._started.items():
            inbox.put([])
            executor.close()
        for _, thread in self._started.values():
            thread.join()
