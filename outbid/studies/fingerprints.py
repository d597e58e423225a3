"""An agent's payoff against a grid of probing opponents."""

import itertools
import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..agents import Fixed, MetaStrategy, MirrorDescent, entrant
from ..agents.registry import AgentLike
from ..leaderboards import sheets
from ..leaderboards.report import Chart, heatmap
from ..leaderboards.sheets import Column, Sheet
from ..leaderboards.study import Study
from ..scenarios import Congestion, DollarAuction, InputError, Scenario
from ..tournament import Results
from ..tournament.tournament import MOST_ENTRANTS
from .rivals import GameLike, by_rival, game_and_options, refuse_faults, tournament_of

MOST_SIZE = 40
MOST_BIDDERS = 10

_MOST_SHOWN = 8


class Probes(NamedTuple):
    axes: dict[str, str]
    """The two settings in which the probes differ, with their titles."""
    cells: dict[tuple[float, float], MetaStrategy]
    description: str


def fingerprint(
    agent: AgentLike,
    game: GameLike = None,
    *,
    size: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool = False,
    scheduler: Any = None,
    fresh: bool = False,
    **options: Any,
) -> "Fingerprint":
    """Play an agent against each probe of a grid.

    Args:
        agent: Anything that a tournament can enter.
        game: A scenario, or a file or preset, whose options hold too, but for its schedule. The
            default is the dollar auction.
        size: How many probes lie along each side: by default 8, or 5 in a network.
        out: The folder of the store. It and the next four are those of `Tournament.run`.
        workers: How many matches to play at once.
        progress: Whether to show a progress bar.
        scheduler: A Dask scheduler to play on.
        fresh: Whether to play every match again.
        **options: A tournament's, such as `rounds` (1,000, or the file's) and `repetitions` (5).

    Raises:
        InputError: For bad input, and with the agent's fault if it has one.
    """
    subject, (scenario, options) = entrant(agent), game_and_options(game, options)
    scenario, probes = _probes(scenario, size)
    others = scenario.seats_for(2) - 1
    if (count := len(probes.cells) * others) >= MOST_ENTRANTS:
        raise InputError(f"size {size} needs {count:,} probes, and {MOST_ENTRANTS - 1:,} can play")
    line_ups = [
        [subject, probe, *(entrant(probe, name=f"{probe.name} #{n + 1}") for n in range(1, others))]
        for probe in probes.cells.values()
    ]
    options = {"rounds": 1_000, "record": False, "repetitions": 5 * scenario.rotation()} | options
    tournament = tournament_of(scenario, line_ups, **options)
    results = tournament.run(out, workers, progress, scheduler, fresh=fresh)
    return Fingerprint(refuse_faults(results, game is not None), subject.name, probes)


def _probes(game: Scenario, size: int | None) -> tuple[Scenario, Probes]:
    if size is not None and (type(size) is not int or not 2 <= size <= MOST_SIZE):
        raise InputError(f"size must be a whole number from 2 to {MOST_SIZE}, not {size!r}")
    if isinstance(game, DollarAuction):
        return game, _ladders(game, size or 8)
    if isinstance(game, Congestion):
        return game.seated(2), _drivers(game.seated(2), size or 5)
    raise InputError(f"a fingerprint needs an auction or a network, not {game!r:.60}")


def _ladders(game: DollarAuction, size: int) -> Probes:
    if game.bidders > MOST_BIDDERS:
        raise InputError(f"a fingerprint has up to {MOST_BIDDERS} bidders, not {game.bidders}")
    openings, limits = (
        np.unique(np.linspace(1, most, size).round().astype(int)).tolist()
        for most in (min(game.stake - 1, game.budget), game.budget)
    )
    return Probes(
        {"opening": "The probe's opening bid", "limit": "The probe's limit"},
        {
            (opening, limit): Fixed(
                name=f"probe {opening} to {limit}", strategy=f"ladder({opening},1,{limit})"
            )
            for opening, limit in itertools.product(openings, limits)
            if opening <= limit
        },
        "A probe bids at least its opening, and tops any bid by 1 up to its limit."
        + " Copies of it hold all the other seats." * (game.bidders > 2),
    )


def _drivers(game: Congestion, size: int) -> Probes:
    routes = len(game.arm_set().names)
    levels = np.linspace(0, 1, size).round(3).tolist()
    return Probes(
        {"spite": "The probe's spite", "randomness": "The probe's randomness"},
        {
            (spite, randomness): MirrorDescent(
                name=f"probe {spite:g}, {randomness:g}", spite=spite, floor=randomness / routes
            )
            for spite, randomness in itertools.product(levels, levels)
        },
        "A probe drives half the traffic, by mirror descent. Its spite is how far it seeks others' "
        "delay, and its randomness is how far it spreads evenly over its routes instead.",
    )


class Fingerprint(Study):
    """An agent's payoff against each probe.

    Attributes:
        table: A row for each probe: its two settings, the agent's mean `payoff`, that mean's `low`
            and `high` bounds at 95%, and the `probe_payoff`.
        grid: The payoffs, with the first setting in the columns and the second in the rows.
        results: The run, for its replays and its other measures.
    """

    def __init__(self, results: Results, agent: str, probes: Probes) -> None:
        self.results, self._probes, setup = results, probes, results.setup
        names = [probe.name for probe in probes.cells.values()]
        scores = by_rival(results, agent).loc[names]
        own = results.payoffs[results.payoffs["entrant"] == agent]
        theirs = own.groupby("lineup")["opponent_payoff"].transform("mean")
        scores["probe_payoff"] = theirs.groupby(own["opponent"]).mean()
        across, down = probes.axes
        scores.index = pd.MultiIndex.from_tuples(probes.cells, names=[across, down])
        self.table = scores.rename(columns={"mean": "payoff"}).reset_index()
        self.grid = self.table.pivot_table("payoff", down, across).sort_index(ascending=False)
        self.heading = (
            f"Fingerprint of {agent}",
            f"{setup.title}: {results.matches:,} matches of {setup.options['rounds']:,} rounds",
        )
        self.notes = [f"Each cell is the agent's mean {setup.unit}.", probes.description]
        if max(self.grid.shape) > _MOST_SHOWN:
            self.notes.append(f"The files hold all {len(self.table):,} probes.")

    @property
    def chart(self) -> Chart:
        across, down = self._probes.axes.values()
        setup = self.results.setup
        return heatmap(
            self.grid,
            title=self.heading[0],
            x=across,
            y=down,
            value=f"Mean {setup.unit}",
            reading=f"{setup.title}. {self._probes.description}",
            centre=setup.baseline[1] if setup.baseline else None,
        )

    @property
    def charts(self) -> dict[str, Chart]:
        return {"fingerprint": self.chart}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"fingerprint": self.table}

    @property
    def sheets(self) -> list[Sheet]:
        rows, columns = (
            np.unique(np.linspace(0, count - 1, _MOST_SHOWN).round().astype(int))
            for count in self.grid.shape
        )
        grid, (across, down) = self.grid.iloc[rows, columns], self._probes.axes
        labels = Column(f"{across} → {down} ↓", [f"{each:g}" for each in grid.index], False)
        return [[labels, *(sheets.numbers(f"{each:g}", grid[each], ".2f") for each in grid)]]
