"""The unit of work: one match, from a tournament's plan to its packed log."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..agents import Fault, FaultError, MetaStrategy
from ..agents.faults import BrokenCellError
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.sources import ObjectSource
from ..scenarios import Scenario
from ..scenarios.watch import JOB, WATCH
from .match import Match
from .packing import Packed, pack
from .schedule import LineUp

_CONTROL_ROUNDS = 100
_SLICE = 0.25
"""Seconds of play between reports, which bounds what a killed run loses."""


class Job(NamedTuple):
    """Jobs sort in their canonical order."""

    repetition: int
    line_up: LineUp


Outcome = Packed | Fault


@dataclasses.dataclass(frozen=True)
class Plan:
    """All that is needed to play any match of a tournament, anywhere."""

    game: Scenario
    model: type[Match]
    roster: dict[str, MetaStrategy]
    rounds: int
    seed: int
    move_timeout: float
    memory_limit: int
    stop_chance: float = dataclasses.field(default=0.0, kw_only=True)

    @property
    def is_trusted(self) -> bool:
        """Whether every entrant is a built-in, so that none can fail or do harm."""
        return all(each.is_built_in for each in self.roster.values())

    def isolating(self) -> "Plan":
        """The same, with every plug-in in a process of its own."""
        roster = {
            name: each.model_copy(update={"isolated": True}) if isinstance(each, Plugin) else each
            for name, each in self.roster.items()
        }
        return dataclasses.replace(self, roster=roster)

    def match(self, job: Job) -> Match:
        line_up = [self.roster[name] for name in job.line_up]
        return self.model(
            self.game, line_up, self.rounds, self.seed, job.repetition, self.stop_chance
        )

    def play(
        self, jobs: Sequence[Job], stopped: Callable[[], bool] = bool
    ) -> Sequence[Outcome | None]:
        """Play the first few jobs: until a slice of time is over, or an entrant fails."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + _SLICE
        while len(outcomes) < len(jobs):
            WATCH.words[JOB] = index = len(outcomes)
            try:
                with self.match(jobs[index]) as seated:
                    for match in seated.rematches(_repeats(jobs, index)):
                        while match.running:
                            if stopped():
                                return outcomes
                            match.advance(match.slice)
                        outcomes.append(pack(match.full_log()))
                        if time.monotonic() > deadline:
                            return outcomes
            except FaultError as error:
                if isinstance(error, BrokenCellError):
                    self._control(jobs[index], error.fault.entrant)
                return [*outcomes, error.fault]
        return outcomes

    def _control(self, job: Job, name: str) -> None:
        """Raise if a cell breaks with a harmless agent in an entrant's place: the fault is ours.

        The entrant's own cell can't be believed on this, or any entrant could end the tournament.
        """
        for agent in (_idle, _Idle):
            source = ObjectSource(agent)
            control = Plugin(name=name, source=source, settings={}, isolated=True, lenient=True)
            plan = dataclasses.replace(self, roster=self.roster | {name: control})
            try:
                with plan.match(job) as match:
                    match.advance(_CONTROL_ROUNDS)
            except FaultError as error:
                if error.fault.entrant == name:
                    raise RuntimeError(f"a harmless agent fails too: {error}") from None


def _repeats(jobs: Sequence[Job], index: int) -> Iterator[int]:
    """The repetitions of the same line-up that come straight after a job."""
    for later in range(index + 1, len(jobs)):
        if jobs[later].line_up != jobs[index].line_up:
            return
        yield jobs[later].repetition


def _idle(view: object) -> int:
    return 0


class _Idle:
    def __init__(self, seat: object) -> None:
        pass

    def choose(self) -> int:
        return 0

    def learn(self, feedback: object) -> None:
        pass
