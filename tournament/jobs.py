"""The unit of work: one match, from a tournament's plan to its packed log."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..agents import Fault, FaultError, MetaStrategy, RunStoppedError
from ..agents.faults import BrokenProcessError
from ..agents.match_link import CallTerms
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submission_source import OWN, Submission
from ..agents.plugins.submissions import is_sandboxed
from ..scenarios import Scenario
from ..scenarios.compiled.heartbeat import HEARTBEAT, JOB
from .match import Match
from .options import Options
from .packing import Packed, pack
from .schedule import LineUp

_RECORDED_ROUNDS = 1_000
_CONTROL_ROUNDS = 100
_HARMLESS = (
    b"bid = route = lambda view: 0",
    b"class Idle:\n    __init__ = learn = lambda self, _: None\n    choose = lambda self: 0",
)
_SLICE = 0.25
"""Seconds of play between reports, which bounds what a killed run loses."""


class Job(NamedTuple):
    """Jobs sort in their canonical order."""

    repetition: int
    line_up: LineUp


Outcome = Packed | Fault | RunStoppedError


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
    trust_submissions: bool = dataclasses.field(default=False, kw_only=True)
    record: bool | None = dataclasses.field(default=None, kw_only=True)
    concurrency: int | None = dataclasses.field(default=None, kw_only=True)
    call_terms: CallTerms = dataclasses.field(default=CallTerms(), kw_only=True)
    place: "Callable[[Plan, list[MetaStrategy]], list[MetaStrategy]] | None" = dataclasses.field(
        default=None, kw_only=True
    )
    """In a referee's process, this gives each plug-in of a line-up the process that it plays in."""

    @classmethod
    def of(cls, game: Scenario, roster: dict[str, MetaStrategy], options: Options) -> "Plan":
        own = options.model_dump(include={each.name for each in dataclasses.fields(cls)})
        return cls(
            game,
            Match.model_for(game),
            roster,
            call_terms=CallTerms(options.retry_for, options.call_limit),
            **own,
        )

    @property
    def is_built_in(self) -> bool:
        """Whether every entrant is a built-in, so that none can fail or do harm."""
        return all(each.is_built_in for each in self.roster.values())

    @property
    def needs_sandbox(self) -> bool:
        return any(map(self.is_sandboxed, self.roster.values()))

    def is_sandboxed(self, agent: MetaStrategy) -> bool:
        return is_sandboxed(agent, self.trust_submissions)

    def records(self, line_up: LineUp) -> bool:
        return self.records_by_default(line_up) if self.record is None else self.record

    def records_by_default(self, line_up: LineUp) -> bool:
        is_short = self.game.has_moves and self.rounds <= _RECORDED_ROUNDS
        return is_short and not all(self.roster[name].is_built_in for name in line_up)

    def isolating(self) -> "Plan":
        """The same, with every plug-in in a process of its own."""
        roster = {
            name: each.model_copy(update={"isolated": True}) if isinstance(each, Plugin) else each
            for name, each in self.roster.items()
        }
        return dataclasses.replace(self, roster=roster)

    def match(self, job: Job) -> Match:
        line_up = [self.roster[name] for name in job.line_up]
        line_up = self.place(self, line_up) if self.place else line_up
        terms = self.rounds, self.seed, job.repetition, self.stop_chance
        record = self.records(job.line_up)
        return self.model(self.game, line_up, *terms, record=record, call_terms=self.call_terms)

    def play(
        self, jobs: Sequence[Job], stopped: Callable[[], bool] = bool
    ) -> Sequence[Outcome | None]:
        """Play the first few jobs: until a slice of time is over, or an entrant fails."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + _SLICE
        while len(outcomes) < len(jobs):
            HEARTBEAT.words[JOB] = index = len(outcomes)
            try:
                with self.match(jobs[index]) as seated:
                    for match in seated.rematches(_repeats(jobs, index)):
                        while match.running:
                            if stopped():
                                return outcomes
                            match.advance(match.slice)
                        record = match.record() if match.is_recorded else None
                        outcomes.append(pack(match.full_log(), record))
                        if time.monotonic() > deadline:
                            return outcomes
            except RunStoppedError as error:
                return [*outcomes, error]
            except FaultError as error:
                if isinstance(error, BrokenProcessError):
                    self._control(jobs[index], error.fault.entrant)
                return [*outcomes, error.fault]
        return outcomes

    def _control(self, job: Job, name: str) -> None:
        """Raise if a process breaks with a harmless agent in an entrant's place: the fault is ours.

        The entrant's own process can't be believed on this, or any entrant could end the run.
        """
        trust = not self.is_sandboxed(self.roster[name])
        for text in _HARMLESS[not self.game.function :]:
            main = OWN / "agent.py"
            source = Submission.of(Path(), name, {main: text}, main)
            control = Plugin(name=name, source=source, settings={}, isolated=True, lenient=True)
            plan = dataclasses.replace(
                self, roster=self.roster | {name: control}, trust_submissions=trust
            )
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
