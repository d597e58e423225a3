"""A tournament: a scenario, a roster and a schedule."""

import collections
import functools
import hashlib
import importlib.metadata
import json
import os
import platform
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..agents import MetaStrategy, entrant
from ..agents.plugins import pickling
from ..agents.registry import AgentLike
from ..scenarios import InputError, Scenario
from .jobs import Plan
from .match import Match
from .options import Options
from .pool import Hand, OwnHand, Pool
from .progress import progress_bar
from .results import Results, Setup
from .schedule import LineUp, round_robin
from .scheduler import Scheduler
from .store import Store, locked
from .worker import Worker

MOST_ENTRANTS = 2_000
MOST_MATCHES = 100_000_000
MOST_WORKERS = 1_024


class Tournament:
    """A round-robin between entrants.

    Args:
        scenario: The game, such as `DollarAuction(stake=20, budget=50)`.
        entrants: Built-in agents or their names, functions, classes, or paths of agent files.
        **options: `rounds`, `repetitions`, `seed`, `self_play` and `move_timeout`.

    Raises:
        InputError: For anything that can't be played, before any play.
    """

    def __init__(self, scenario: Scenario, entrants: Iterable[AgentLike], **options: Any) -> None:
        model = Match.model_for(scenario)
        self.scenario = scenario
        self.options = Options.of(scenario, options)
        self.entrants = _roster(entrants)
        self._seated = scenario.seated(max(1, scenario.seats_for(len(self.entrants))))
        self._identities = {each.name: _identity(each, self._seated) for each in self.entrants}
        roster = {each.name: each for each in self.entrants}
        self.plan = Plan(scenario, model, roster, self.options.rounds, self.options.seed)
        matches = sum(self._draw(set()).values())
        if not matches:
            raise InputError(
                f"a match seats {scenario.seats_for(len(roster))}, and the tournament has "
                f"{len(roster)} entrant{'s' * (len(roster) != 1)}"
            )
        if matches > MOST_MATCHES:
            raise InputError(f"a tournament has up to {MOST_MATCHES:,} matches, not {matches:,}")

    def run(
        self,
        out: str | os.PathLike[str] | None = None,
        workers: int | None = None,
        progress: bool = False,
        command: str | None = None,
    ) -> Results:
        """Play every match that is not yet stored.

        Args:
            out: The folder of the store. Without one, the results last as long as their object.
            workers: How many matches to play at once. The default is one for each core.
            progress: Whether to show a progress bar on stderr.
            command: The command line that started the run, to keep with its results.
        """
        hires = self._hires(workers)
        scratch = tempfile.TemporaryDirectory(prefix="outbid-") if out is None else None
        folder = Path(scratch.name if scratch else out or ".")
        with (
            locked(folder),
            Store(folder, write=True) as store,
            Pool(hires) as pool,
            progress_bar(progress) as advance,
        ):
            run = store.begin_run(self._setup(command).model_dump(mode="json"))
            scheduler = Scheduler(store, pool, self._key, advance)
            counted = scheduler.complete(self._draw)
            store.finish_run(run, counted, scheduler.disqualified.values())
        return Results(folder, run, played=scheduler.played, scratch=scratch)

    def _draw(self, out: set[str]) -> dict[LineUp, int]:
        names = self.plan.roster.keys() - out
        options = self.options
        line_ups = round_robin(
            names, self.scenario.seats_for(len(names)), options.self_play, options.seed
        )
        return dict.fromkeys(line_ups, options.repetitions)

    def _hires(self, workers: int | None) -> list[Callable[[], Hand]]:
        if workers is None:
            affinity = getattr(os, "sched_getaffinity", None)
            workers = len(affinity(0)) if affinity else os.cpu_count() or 1
        if not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"workers must be from 1 to {MOST_WORKERS:,}, not {workers}")
        pickled = functools.cache(lambda: pickling.dumps(self.plan))
        hires: list[Callable[[], Hand]] = [lambda: Worker(pickled())] * workers
        if all(each.is_built_in for each in self.entrants):
            hires[0] = lambda: OwnHand(self.plan)
        return hires

    @functools.cached_property
    def _common_key(self) -> str:
        plan = self.plan
        return _hash([self.scenario.identity(), plan.model.behaviour, plan.rounds, plan.seed])

    def _key(self, line_up: LineUp) -> str:
        return _hash([self._common_key, *(self._identities[name] for name in line_up)])

    def _setup(self, command: str | None) -> Setup:
        game = self._seated
        return Setup(
            title=game.title(),
            unit=game.unit,
            baseline=game.baseline,
            game=game.table,
            scenario=self.scenario.describe(),
            facts=game.facts(),
            options=self.options.model_dump(),
            entrants={each.name: each.describe() for each in self.entrants},
            arms={each.name: game.arm_set(each.arm_choice(game)).names for each in self.entrants},
            versions=_versions(),
            command=command,
        )


def _roster(entrants: Iterable[AgentLike]) -> list[MetaStrategy]:
    roster = sorted(map(entrant, entrants), key=lambda each: each.name)
    if len(roster) > MOST_ENTRANTS:
        raise InputError(f"a tournament has up to {MOST_ENTRANTS:,} entrants, not {len(roster):,}")
    for name, count in collections.Counter(each.name for each in roster).items():
        if count > 1:
            raise InputError(f"{count} entrants are named {name!r}; give each a name of its own")
    return roster


def _identity(agent: MetaStrategy, game: Scenario) -> str:
    try:
        return _hash(agent.identity(game))
    except InputError as error:
        raise InputError(f"entrant {agent.name!r}: {error}") from None


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@functools.cache
def _versions() -> dict[str, str]:
    packages = ("outbid", "mesa", "numba", "numpy")
    versions = {package: importlib.metadata.version(package) for package in packages}
    return versions | {"python": platform.python_version()}
