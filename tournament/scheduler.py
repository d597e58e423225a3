"""Playing what a tournament needs and its store lacks, and settling who is disqualified."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping

from ..agents import Fault
from .jobs import Job
from .pool import Pool
from .schedule import LineUp
from .store import Store

Progress = Callable[[int, int], None]
"""Told how many matches are done, and how many there are to play."""


@dataclasses.dataclass
class Scheduler:
    store: Store
    pool: Pool
    key: Callable[[LineUp], str]
    progress: Progress
    stride: int = 1
    """How many repetitions of a line-up are played together. Where an entrant may fail it is 1,
    the canonical order, so that little is played in vain."""
    played: int = 0
    disqualified: dict[str, Fault] = dataclasses.field(default_factory=dict)
    _faults: dict[Job, Fault] = dataclasses.field(default_factory=dict)
    _ids: dict[LineUp, int] = dataclasses.field(default_factory=dict)
    _stored: dict[LineUp, tuple[int, set[int]]] = dataclasses.field(default_factory=dict)
    """What the store holds of each line-up, so that a new draw reads only those played since."""

    def complete(self, draw: Callable[[set[str]], Mapping[LineUp, int]]) -> dict[int, int]:
        """Play a schedule to its end. Returns the repetitions that count, by line-up id.

        `draw` gives each line-up's repetitions, without the entrants that are out. Only the first
        fault in the canonical order is ever settled, since every match before it has been played;
        then the schedule is drawn again. So who is out never depends on the workers' timing.
        """
        while True:
            wanted = draw(set(self.disqualified))
            if new := {each: self.key(each) for each in wanted if each not in self._ids}:
                self._ids |= self.store.line_up_ids(new)
            self._play(wanted)
            if not (faults := self._faults_in(wanted)):
                return {self._ids[line_up]: count for line_up, count in wanted.items()}
            first = self._faults[faults[0]]
            self.disqualified[first.entrant] = first

    def _faults_in(self, wanted: Mapping[LineUp, int]) -> list[Job]:
        return sorted(job for job in self._faults if job.repetition < wanted.get(job.line_up, 0))

    def _play(self, wanted: Mapping[LineUp, int]) -> None:
        known, stride = self._faults_in(wanted), self.stride
        for line_up in wanted:
            if line_up not in self._stored:
                self._stored[line_up] = self.store.played(self._ids[line_up])
        unfinished = (each for each, count in wanted.items() if self._stored[each][0] < count)
        stored = {line_up: self._stored[line_up] for line_up in sorted(unfinished)}

        def missing() -> Iterator[Job]:
            start = min((unbroken for unbroken, _ in stored.values()), default=0)
            for first in range(start - start % stride, max(wanted.values(), default=0), stride):
                for line_up, (unbroken, others) in stored.items():
                    last = min(first + stride, wanted[line_up])
                    for repetition in range(max(first, unbroken), last):
                        job = Job(repetition, line_up)
                        if known and job >= known[0]:
                            return
                        if repetition not in others:
                            yield job

        def order(job: Job) -> tuple[int, LineUp, int]:
            return job.repetition // stride, job.line_up, job.repetition

        count = sum(1 for _ in missing())
        total = self.played + count
        for batch in self.pool.play(missing(), count, order):
            self.store.add(
                (self._ids[job.line_up], job.repetition, outcome)
                for job, outcome in batch
                if not isinstance(outcome, Fault)
            )
            self._faults |= {job: outcome for job, outcome in batch if isinstance(outcome, Fault)}
            for job, _ in batch:
                self._stored.pop(job.line_up, None)
            self.played += len(batch)
            self.progress(self.played, total)
