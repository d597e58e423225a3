"""Sharing jobs among workers."""

import heapq
import itertools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, Self

from ..agents import Fault
from .jobs import Job, Outcome, Plan

_BATCH = 512


class Hand(Protocol):
    """Something that plays jobs: this process, a worker, or a place on a cluster."""

    def start(self) -> None:
        """Wait until it is ready to play."""

    def play(self, jobs: Sequence[Job]) -> list[Outcome]:
        """The outcomes of the first few jobs. The rest are left for later."""

    def close(self) -> None:
        """Stop at once. Another thread may be waiting in `start` or `play`."""


class OwnHand:
    """Plays in this process, which is safe when every entrant is a built-in."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._closed = plan, threading.Event()

    def start(self) -> None:
        pass

    def play(self, jobs: Sequence[Job]) -> list[Outcome]:
        return self._plan.play(jobs, self._closed.is_set)

    def close(self) -> None:
        self._closed.set()


class Pool:
    """Hands that are hired when there is work for them, each driven by a thread."""

    def __init__(self, hires: Sequence[Callable[[], Hand]]) -> None:
        self._hires = list(hires)
        self._size = len(hires)
        self._hands: list[tuple[Hand, threading.Thread, queue.SimpleQueue[list[Job]]]] = []
        self._idle: list[queue.SimpleQueue[list[Job]]] = []
        self._reports: queue.SimpleQueue[
            tuple[queue.SimpleQueue[list[Job]], list[Job], list[Outcome]] | BaseException
        ] = queue.SimpleQueue()

    def play(self, jobs: Iterator[Job], count: int) -> Iterator[list[tuple[Job, Outcome]]]:
        """Yield outcomes as they come. An entrant's jobs after a fault of its own are left out."""
        while self._hires and len(self._hands) < count:
            self._hire()
        left: list[Job] = []  # A heap of jobs that were handed out but not reached.
        failed: dict[str, Job] = {}
        busy = 0

        def upcoming() -> Iterator[Job]:
            while job := heapq.heappop(left) if left else next(jobs, None):
                if not failed or all(job <= failed.get(name, job) for name in job.line_up):
                    yield job

        while True:
            share = min(_BATCH, max(1, count // (2 * self._size)))
            while batch := list(itertools.islice(upcoming(), share if self._idle else 1)):
                if not self._idle:
                    heapq.heappush(left, batch[0])
                    break
                self._idle.pop().put(batch)
                busy += 1
            if not busy and not left:
                return
            if isinstance(report := self._reports.get(), BaseException):
                raise report
            inbox, batch, outcomes = report
            self._idle.append(inbox)
            busy -= bool(batch)
            count -= len(outcomes)
            for job in batch[len(outcomes) :]:
                heapq.heappush(left, job)
            played = list(zip(batch, outcomes, strict=False))
            for job, outcome in played:
                if isinstance(outcome, Fault):
                    failed[outcome.entrant] = min(job, failed.get(outcome.entrant, job))
            if played:
                yield played

    def _hire(self) -> None:
        hand = self._hires.pop(0)()
        inbox: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()

        def drive() -> None:
            try:
                hand.start()
                self._reports.put((inbox, [], []))
                while batch := inbox.get():
                    self._reports.put((inbox, batch, hand.play(batch)))
            except BaseException as error:
                self._reports.put(error)

        thread = threading.Thread(target=drive, daemon=True)
        self._hands.append((hand, thread, inbox))
        thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for hand, _, inbox in self._hands:
            inbox.put([])
            hand.close()
        for _, thread, _ in self._hands:
            thread.join()
