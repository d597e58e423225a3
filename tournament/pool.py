"""Sharing jobs among workers."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from ..agents import Fault
from .hands import Hand
from .jobs import Job, Outcome

_BATCH = 512


class Pool:
    """Hands that are hired when there is work for them, each driven by a thread."""

    def __init__(self, hires: Sequence[Callable[[], Hand]]) -> None:
        self._hires = list(hires)
        self._size = len(hires)
        self._hands: list[tuple[Hand, threading.Thread, queue.SimpleQueue[list[Job]]]] = []
        self._idle: list[queue.SimpleQueue[list[Job]]] = []
        self._reports: queue.SimpleQueue[
            tuple[queue.SimpleQueue[list[Job]], list[Job], Sequence[Outcome | None]] | BaseException
        ] = queue.SimpleQueue()

    def play(
        self, jobs: Iterator[Job], count: int, order: Callable[[Job], Any]
    ) -> Iterator[list[tuple[Job, Outcome]]]:
        """Yield outcomes as they come. An entrant's jobs after a fault of its own are left out.

        `order` is the key by which the jobs are sorted.
        """
        while self._hires and len(self._hands) < count:
            self._hire()
        left: list[Job] = []  # Those handed out but not reached, from the last to the first.
        failed: dict[str, Job] = {}
        played: list[tuple[Job, Outcome]] = []
        busy = 0

        def upcoming() -> Iterator[Job]:
            while job := left.pop() if left else next(jobs, None):
                if not failed or all(job <= failed.get(name, job) for name in job.line_up):
                    yield job

        while True:
            share = min(_BATCH, max(1, count // (2 * self._size)))
            while batch := list(itertools.islice(upcoming(), share if self._idle else 1)):
                if not self._idle:
                    left.append(batch[0])
                    break
                self._idle.pop().put(batch)
                busy += 1
            if played:  # Only now, so that no hand waits while these are stored.
                yield played
            if not busy and not left:
                return
            if isinstance(report := self._reports.get(), BaseException):
                raise report
            inbox, batch, outcomes = report
            self._idle.append(inbox)
            busy -= bool(batch)
            played = []
            for job, outcome in itertools.zip_longest(batch, outcomes):
                if outcome is None:
                    left.append(job)
                else:
                    played.append((job, outcome))
            left.sort(key=order, reverse=True)
            count -= len(played)
            for job, outcome in played:
                if isinstance(outcome, Fault):
                    failed[outcome.entrant] = min(job, failed.get(outcome.entrant, job))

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
        self.close()

    def close(self) -> None:
        for hand, _, inbox in self._hands:
            inbox.put([])
            hand.close()
        for _, thread, _ in self._hands:
            thread.join()
