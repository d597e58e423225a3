"""A tournament: a scenario, a roster and a schedule."""

import collections
import dataclasses
import functools
import itertools
import os
import re
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..agents import MetaStrategy, entrant
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submissions import as_they_stand, submission_of
from ..agents.registry import AgentLike
from ..core.errors import unknown
from ..core.settings import relative
from ..scenarios import InputError, Scenario
from .identities import Identity, identities, settings_hash
from .jobs import Plan
from .match import Match
from .options import Options
from .progress import progress_bar
from .results import Results, Setup
from .running import not_entered, play_run
from .schedule import LineUp, among_neighbours, round_robin
from .software import environment
from .store import FILE, Store, locked, output_folder
from .workers.session import Session

MOST_ENTRANTS = 2_000
MOST_MATCHES = 100_000_000

HIDDEN = "(hidden)"
_SEED_BITS = 120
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
        Match.model_for(scenario)
        self.scenario = scenario
        self.options = Options.of(scenario, options)
        self.entrants = _roster(entrants, self.options)
        names = [each.name for each in self.entrants]
        self._absent = scenario.absent(names)
        playing = [name for name in names if name not in self._absent]
        self._seated = scenario.for_roster(playing, self.options.rounds)
        self._settings = {each.name: settings_hash(each, self._seated) for each in self.entrants}
        roster = {each.name: each for each in self.entrants}
        self.plan = Plan.of(scenario, roster, self.options)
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
            idle = roster.keys() - not_entered(self.plan).keys()
            for name in sorted(idle - set(itertools.chain.from_iterable(schedule))):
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
        workers: int | Session | None = None,
        progress: bool = False,
        scheduler: Any = None,
        command: str | None = None,
        repetitions: Callable[[LineUp], int] | None = None,
        looks: int = 1,
        fresh: bool = False,
    ) -> Results:
        """Play every match that is not yet stored.

        Args:
            out: The folder of the store. Without one, the results last as long as their object.
            workers: How many matches to play at once. The default is one for each core. Runs that
                are given one `Session` share its processes.
            progress: Whether to show a progress bar on stderr.
            scheduler: The address of a Dask scheduler, or a Dask client, to play on its cluster.
            command: The command line that started the run, to keep with its results.
            repetitions: How often each line-up meets, if not all equally often.
            looks: If earlier results decided that, how many looks at them the intervals allow for.
            fresh: Whether to play every match again. Earlier runs stay in the store.
        """
        (folder, scratch), plan = output_folder(out), self.current_plan()
        with (
            Session.of(workers, scheduler) as session,
            locked(folder),
            Store(folder, write=True, verify=folder / FILE not in session.folders) as store,
            progress_bar(progress) as advance,
        ):
            if self._has_secret_seed:
                seed = store.kept("seed", str(secrets.randbits(_SEED_BITS)))
                plan = dataclasses.replace(plan, seed=int(seed))
            setup = self._setup(plan, folder, command, looks)
            draw = functools.partial(self._draw, count=repetitions)
            run, played = play_run(plan, setup, draw, store, session, advance, fresh)
        return Results(folder, run, played=played, scratch=scratch)

    def current_plan(self) -> Plan:
        """The plan with its agents' code as it stands now, which later edits do not reach."""
        roster = {each.name: each for each in as_they_stand(self.entrants)}
        return dataclasses.replace(self.plan, roster=roster)

    def identities(self, plan: Plan) -> dict[str, Identity]:
        plugins = [each for each in plan.roster.values() if isinstance(each, Plugin)]
        settings = {each.name: settings_hash(each, self._seated) for each in plugins}
        return identities(plan, self._settings | settings)

    @property
    def _has_secret_seed(self) -> bool:
        return "seed" not in self.options.model_fields_set and any(
            map(submission_of, self.entrants)
        )

    def _draw(
        self, out: set[str], count: Callable[[LineUp], int] | None = None
    ) -> dict[LineUp, int]:
        names = self.plan.roster.keys() - {*out, *self._absent}
        options = self.options
        seats = self.scenario.seats_for(len(names))
        if options.edges is None:
            line_ups = round_robin(names, seats, options.self_play, options.seed, options.line_ups)
        else:
            line_ups = among_neighbours(names, options.edges, seats, options.self_play)
        return {each: count(each) if count else options.repetitions for each in line_ups}

    def _setup(self, plan: Plan, folder: Path, command: str | None, looks: int) -> Setup:
        game, entrants = self._seated, plan.roster.values()
        handed_in = {each.name: source for each in entrants if (source := submission_of(each))}
        return Setup(
            title=game.title(),
            unit=game.unit,
            baseline=game.baseline,
            game=game.table,
            scenario=self.scenario.to_table(folder),
            facts=game.facts(),
            options=self.options.model_dump() | {"seed": plan.seed},
            entrants={each.name: _table(each, folder) for each in entrants},
            arms={each.name: each.arm_names(game) for each in self.entrants},
            versions=environment(),
            command=command,
            looks=looks,
            rotation=game.rotation(),
            notes=game.notes(),
            absent=tuple(self._absent),
            told=tuple(each.name for each in entrants if each.is_told_equilibrium),
            identities=self.identities(plan),
            submissions={k: (relative(v.origin, folder), v.stem) for k, v in handed_in.items()},
            secret_seed=self._has_secret_seed,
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
