"""Playing what a tournament needs and its store lacks, and settling who is disqualified."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping

from ..agents import Fault
from .inputs import Inputs
from .jobs import Job
from .schedule import LineUp
from .store import Store
from .workers.pool import Pool

_STRIDE = 100
"""How many repetitions of a line-up are played together, which saves seating it anew for each."""

Progress = Callable[[int, int], None]
"""Told how many matches are done, and how many there are to play."""


@dataclasses.dataclass
class Scheduler:
    store: Store
    pool: Pool
    key: Callable[[LineUp], str]
    progress: Progress
    record: Callable[[dict[str, Inputs]], None]
    """Told what agents have read, before the matches in which they read it are stored."""
    may_fail: bool = False
    """If an entrant may, every line-up first meets once, so that little is played in vain."""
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

    def _block_end(self, repetition: int) -> int:
        """Where the repetitions end that are played together with this one."""
        return 1 if self.may_fail and not repetition else (repetition // _STRIDE + 1) * _STRIDE

    def _play(self, wanted: Mapping[LineUp, int]) -> None:
        known = self._faults_in(wanted)
        for line_up in wanted:
            if line_up not in self._stored:
                self._stored[line_up] = self.store.played(self._ids[line_up])
        unfinished = (each for each, count in wanted.items() if self._stored[each][0] < count)
        stored = {line_up: self._stored[line_up] for line_up in sorted(unfinished)}

        def missing() -> Iterator[Job]:
            most = max(wanted.values(), default=0)
            first = min((unbroken for unbroken, _ in stored.values()), default=0)
            while first < most:
                end = self._block_end(first)
                for line_up, (unbroken, others) in stored.items():
                    for repetition in range(max(first, unbroken), min(end, wanted[line_up])):
                        job = Job(repetition, line_up)
                        if known and job >= known[0]:
                            break
                        if repetition not in others:
                            yield job
                if known and end > known[0].repetition:
                    return
                first = end

        def order(job: Job) -> tuple[int, LineUp, int]:
            return self._block_end(job.repetition), job.line_up, job.repetition

        count = sum(1 for _ in missing())
        total = self.played + count
        for batch, inputs in self.pool.play(missing(), count, order):
            self.record(inputs)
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
