"""A tournament: a scenario, a roster and a schedule."""

import collections
import contextlib
import functools
import hashlib
import importlib.metadata
import itertools
import json
import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..agents import MetaStrategy, entrant
from ..agents.plugins import pickling
from ..agents.plugins.plugin import Plugin
from ..agents.registry import AgentLike
from ..scenarios import InputError, Scenario
from ..scenarios.errors import at, unknown
from .cluster import cluster_hires
from .crew import Crew
from .hands import Order
from .jobs import Plan
from .match import Match
from .options import Options
from .pool import Pool
from .progress import progress_bar
from .results import Results, Setup
from .schedule import LineUp, among_neighbours, round_robin
from .scheduler import Scheduler
from .store import Store, locked, output_folder

MOST_ENTRANTS = 2_000
MOST_MATCHES = 100_000_000

HIDDEN = "(hidden)"
_STRIDE = 100
_PLANNED = {"rounds", "seed", "move_timeout", "memory_limit", "stop_chance"}
_SECRET = re.compile(r"(^|_)(api_?key|key|token|secret|password)$", re.IGNORECASE)


class Tournament:
    """A round-robin between entrants.

    Args:
        scenario: The game, such as `DollarAuction(stake=20, budget=50)`.
        entrants: Built-in agents or their names, functions, classes, or paths of agent files.
        **options: As at the top of a tournament file: `rounds`, `repetitions`, `seed` and so on.
            `graph` takes a networkx graph on the entrants' names, in place of `edges`.

    Raises:
        InputError: For anything that can't be played, before any play.
    """

    def __init__(self, scenario: Scenario, entrants: Iterable[AgentLike], **options: Any) -> None:
        model = Match.model_for(scenario)
        self.scenario = scenario
        self.options = Options.of(scenario, options)
        self.entrants = _roster(entrants, self.options)
        self._seated = scenario.seated(max(1, scenario.seats_for(len(self.entrants))))
        self._identities = {each.name: _identity(each, self._seated) for each in self.entrants}
        roster = {each.name: each for each in self.entrants}
        self.plan = Plan(scenario, model, roster, **self.options.model_dump(include=_PLANNED))
        self._check_schedule()

    def _check_schedule(self) -> None:
        scenario, roster, options = self.scenario, self.plan.roster, self.options
        if options.repetitions % scenario.rotation():
            raise InputError(
                f"repetitions must be a multiple of {scenario.rotation()}, so that every entrant "
                f"holds each role equally often, not {options.repetitions}"
            )
        for name in itertools.chain.from_iterable(options.edges or ()):
            if name not in roster:
                raise InputError(f"edges: {unknown('entrant', name, roster)}")
        schedule = self._draw(set())
        if options.edges is not None:
            for name in sorted(roster.keys() - set(itertools.chain.from_iterable(schedule))):
                raise InputError(f"edges: {name!r} has too few neighbours to play any match")
        matches = sum(schedule.values())
        if not matches:
            everyone = ', or set seats = "all"' * ("seats" in type(scenario).model_fields)
            remedy = f"add entrants, or use --self-play{everyone}" if roster else "add entrants"
            raise InputError(
                f"a match seats {scenario.seats_for(len(roster))}, and the tournament has "
                f"{len(roster)} entrant{'s' * (len(roster) != 1)}; {remedy}"
            )
        if matches > MOST_MATCHES:
            raise InputError(f"a tournament has up to {MOST_MATCHES:,} matches, not {matches:,}")

    def run(
        self,
        out: str | os.PathLike[str] | None = None,
        workers: int | Crew | None = None,
        progress: bool = False,
        scheduler: Any = None,
        command: str | None = None,
        repetitions: Callable[[LineUp], int] | None = None,
        looks: int = 1,
    ) -> Results:
        """Play every match that is not yet stored.

        Args:
            out: The folder of the store. Without one, the results last as long as their object.
            workers: How many matches to play at once. The default is one for each core. Runs that
                are given one `Crew` share its processes.
            progress: Whether to show a progress bar on stderr.
            scheduler: The address of a Dask scheduler, or a Dask client, to play on its cluster.
            command: The command line that started the run, to keep with its results.
            repetitions: How often each line-up meets, if not all equally often.
            looks: If earlier results decided that, how many looks at them the intervals allow for.
        """
        folder, scratch = output_folder(out)
        with (
            self._pool(workers, scheduler) as pool,
            locked(folder),
            Store(folder, write=True) as store,
            progress_bar(progress) as advance,
        ):
            run = store.begin_run(self._setup(folder, command, looks).model_dump(mode="json"))
            stride = _STRIDE if self.plan.is_trusted else 1
            schedule = Scheduler(store, pool, self.key, advance, stride)
            counted = schedule.complete(lambda out: self._draw(out, repetitions))
            store.finish_run(run, counted, schedule.disqualified.values())
        return Results(folder, run, played=schedule.played, scratch=scratch)

    def _draw(
        self, out: set[str], count: Callable[[LineUp], int] | None = None
    ) -> dict[LineUp, int]:
        names = self.plan.roster.keys() - out
        options = self.options
        seats = self.scenario.seats_for(len(names))
        if options.edges is None:
            line_ups = round_robin(names, seats, options.self_play, options.seed, options.line_ups)
        else:
            line_ups = among_neighbours(names, options.edges, seats, options.self_play)
        return {each: count(each) if count else options.repetitions for each in line_ups}

    @contextlib.contextmanager
    def _pool(self, workers: int | Crew | None, scheduler: Any) -> Iterator[Pool]:
        if scheduler is None:
            with Crew.of(workers) as crew:
                yield crew.pool(self.plan)
        else:
            with cluster_hires(scheduler, Order(self.plan)) as hires, Pool(hires) as pool:
                yield pool

    @functools.cached_property
    def _common_keys(self) -> list[str]:
        """What all line-ups depend on, for each behaviour of the match model from the latest."""
        plan, game = self.plan, self.scenario.identity()
        # Another's game has no version that can be trusted to change with its code.
        ours = plan.model.__module__.startswith("outbid.")
        code = "" if ours else pickling.digest((type(plan.game), plan.model))
        behaviours = [plan.model.behaviour, *range(1, plan.model.behaviour if ours else 0)]
        terms = [code, plan.rounds, plan.seed, plan.stop_chance]
        return [_hash([game, behaviour, *terms]) for behaviour in behaviours]

    def key(self, line_up: LineUp) -> str:
        """A hash of all that the line-up's matches depend on, but for the repetition."""
        return next(self.keys(line_up))

    def keys(self, line_up: LineUp) -> Iterator[str]:
        """Its key, and then those that earlier versions of Outbid gave it."""
        identities = [self._identities.get(name) for name in line_up]
        return (_hash([common, *identities]) for common in self._common_keys)

    def _setup(self, folder: Path, command: str | None, looks: int) -> Setup:
        game = self._seated
        return Setup(
            title=game.title(),
            unit=game.unit,
            baseline=game.baseline,
            game=game.table,
            scenario=self.scenario.to_table(folder),
            facts=game.facts(),
            options=self.options.model_dump(),
            entrants={each.name: _table(each, folder) for each in self.entrants},
            arms={each.name: each.arm_names(game) for each in self.entrants},
            versions=_versions(),
            command=command,
            looks=looks,
            rotation=game.rotation(),
            notes=game.notes(),
        )


def _table(agent: MetaStrategy, folder: Path) -> dict[str, Any]:
    """An entrant as a tournament file in the folder would give it, but for any secrets."""
    table = {key: HIDDEN if _SECRET.search(key) else v for key, v in agent.describe().items()}
    return table | ({"agent": agent.source.reference(folder)} if isinstance(agent, Plugin) else {})


def _roster(entrants: Iterable[AgentLike], options: Options) -> list[MetaStrategy]:
    roster = sorted(map(options.applied_to, map(entrant, entrants)), key=lambda each: each.name)
    if len(roster) > MOST_ENTRANTS:
        raise InputError(f"a tournament has up to {MOST_ENTRANTS:,} entrants, not {len(roster):,}")
    for name, count in collections.Counter(each.name for each in roster).items():
        if count > 1:
            raise InputError(f"{count} entrants are named {name!r}; give each a name of its own")
    return roster


def _identity(agent: MetaStrategy, game: Scenario) -> str:
    with at(f"entrant {agent.name!r}"):
        return _hash(agent.identity(game))


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@functools.cache
def _versions() -> dict[str, str]:
    packages = ("outbid", "mesa", "numba", "numpy")
    versions = {package: importlib.metadata.version(package) for package in packages}
    return versions | {"python": platform.python_version()}
