"""A population of a run's entrants: its settings, its tables and its charts."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from ...core.errors import InputError, unknown
from ...core.settings import Positive, Real, Settings, Whole
from .. import sheets
from ..leaderboard import BoardLike, Leaderboard, board_of
from ..ratings.evolution import fixation, scaled
from ..report import Chart, Line, heatmap, lines
from ..report.styles import DISTINCT, GREY, Style
from ..sheets import Column, Sheet
from ..study import Study
from .dynamics import moran, replicator

MOST_STEPS = 2_000_000_000
MOST_TERMS = 10_000_000_000

_MOST_TIMES = 500
_MOST_ROWS = 20
_MOST_PAIRS = 6


class Conditions(Settings):
    population: Annotated[Whole, pydantic.Field(ge=2, le=1_000_000)] = 100
    selection: Annotated[Real, pydantic.Field(ge=0, le=100)] = 1.0
    generations: Annotated[Whole, pydantic.Field(ge=1, le=10_000)] = 200
    runs: Annotated[Whole, pydantic.Field(ge=1, le=100_000)] = 100
    seed: Annotated[Whole, pydantic.Field(ge=0)] = 1
    start: Mapping[str, Positive] = {}

    @pydantic.model_validator(mode="after")
    def _check_size(self) -> Self:
        if (steps := self.population * self.generations * self.runs) > MOST_STEPS:
            raise ValueError(
                f"population × generations × runs can be up to {MOST_STEPS:,}, not {steps:,}"
            )
        return self


def evolve(results: BoardLike, **settings: Any) -> "Evolution":
    """Let a run's entrants multiply by their stored payoffs. No match is played.

    Args:
        results: A finished run, its folder, or a leaderboard, which may leave entrants out.
        **settings: `population` (100), `selection` (1), `generations` (200), the Moran process's
            `runs` (100) and `seed` (1), and `start`: weights by name, which are 1 where not given.
    """
    conditions = Conditions(**settings)
    return Evolution(board_of(results), conditions)


class Evolution(Study):
    """How a population of the entrants changes.

    Attributes:
        table: For each entrant, its final `replicator` share, its mean final `moran` share, the
            share of the runs that it `took_over`, and the mean chances that one copy of it
            `invades` another entrant and that it is `invaded` by one copy of another.
        shares: A row for each `process`, `generation` and `entrant`, with its `share`.
        fixation: The exact chance that one mutant (columns) takes over from residents (rows).
        payoffs: The stored payoffs of each entrant (rows) against each, NaN where they never met.
    """

    def __init__(self, board: Leaderboard, conditions: Conditions) -> None:
        if (size := board.payoffs["entrant"].nunique()) < 2:
            raise InputError(f"evolution needs two entrants or more, and the run has {size}")
        self.conditions, self.payoffs = conditions, board.pairs()
        names, population = self.payoffs.index, conditions.population
        if (terms := size**2 * population) > MOST_TERMS:
            raise InputError(f"entrants² × population can be up to {MOST_TERMS:,}, not {terms:,}")
        for name in conditions.start:
            if name not in names:
                raise InputError(f"start: {unknown('entrant', name, names)}")
        start = np.array([conditions.start.get(name, 1.0) for name in names])
        start = (start / start.max()).clip(min=1e-300)
        start /= start.sum()

        matrix = scaled(self.payoffs, conditions.selection)
        times = np.unique(np.linspace(0, conditions.generations, _MOST_TIMES + 1).astype(np.int64))
        means, wins = moran(matrix, start, times, population, conditions.runs, conditions.seed)
        self._paths = {
            process: pd.DataFrame(path, pd.Index(times, name="generation"), names)
            for process, path in (
                ("replicator", replicator(matrix, start, times)),
                ("moran", means),
            )
        }
        self.shares = pd.concat(self._paths, names=["process"]).stack().reset_index()
        self.shares.columns = pd.Index(["process", "generation", "entrant", "share"])
        chances = np.where(np.eye(size), np.nan, fixation(matrix, population))
        self.fixation = pd.DataFrame(chances, names.rename("resident"), names.rename("mutant"))
        columns = {process: path.iloc[-1] for process, path in self._paths.items()}
        table = pd.DataFrame(columns).assign(
            took_over=wins, invades=np.nanmean(chances, 0), invaded=np.nanmean(chances, 1)
        )
        # The two processes may favour different entrants, and the top rows must show both.
        table = table.iloc[np.argsort(-table["replicator"] - table["moran"], kind="stable")]
        self.table = table.rename_axis("entrant").reset_index()
        self.heading = (
            board.results.setup.title,
            f"Evolution for {conditions.generations:,} generations. The Moran process has "
            f"{population:,} members and {conditions.runs:,} runs, from seed {conditions.seed}.",
        )
        self.notes = self._notes(board)

    def _notes(self, board: Leaderboard) -> list[str]:
        conditions, payoffs = self.conditions, self.payoffs.to_numpy()
        notes = [
            f"Fitness is exp({conditions.selection:g} × payoff / R), where R is the range of the "
            f"payoffs, {np.nanmax(payoffs) - np.nanmin(payoffs):,.4g}.",
            "Invades: the mean chance that one copy takes over another entrant's population. "
            f"Invaded: the reverse. Without selection both are {1 / conditions.population:.3g}.",
        ]
        if lonely := list(self.payoffs.index[np.isnan(payoffs.diagonal())]):
            notes.append(
                f"The run has no self-play for {sheets.listed(lonely)}, so each one's mean payoff "
                "against the others stands in, which can change who wins. For the real payoffs, "
                "run the tournament again with --self-play: only the new matches are played."
            )
        if strangers := int(np.triu(np.isnan(payoffs), 1).sum()):
            notes.append(
                f"Pairs that never met: {strangers:,}. Each side's mean payoff stands in. For the "
                "real payoffs, run the tournament with two seats or more and without edges."
            )
        if (seats := max(map(len, board.line_ups))) > 2:
            notes.append(
                f"Matches seat {seats:,}, but a population meets in pairs: the payoff against an "
                "entrant is the mean over the line-ups that hold both, which is an approximation."
            )
        if (undecided := 1 - self.table["took_over"].sum()) > 1e-9:
            notes.append(
                f"In {round(undecided * conditions.runs):,} of the Moran runs, nobody had taken "
                "over by the last generation."
            )
        if len(payoffs) > _MOST_ROWS:
            notes.append(f"The tables in the files hold all {len(payoffs):,} entrants.")
        return notes + board.disqualifications()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        chances = self.fixation.stack().dropna().reset_index()
        chances.columns = pd.Index(["resident", "mutant", "probability"])
        return {"evolution": self.table, "shares": self.shares, "fixation": chances}

    @property
    def sheets(self) -> list[Sheet]:
        table = self.table.head(_MOST_ROWS)
        shares = {"replicator": "Replicator", "moran": "Moran", "took_over": "Took over"}
        final = [sheets.numbers(title, table[column], ".1%") for column, title in shares.items()]
        final += [sheets.numbers(each.title(), table[each], ".3g") for each in table.columns[-2:]]
        leaders = list(table["entrant"][:_MOST_PAIRS])
        pairs = [sheets.numbers(each, self.fixation.loc[leaders, each], ".2g") for each in leaders]
        residents = Column("Fixation of → among ↓", leaders, is_number=False)
        return [[sheets.names(table), *final], [residents, *pairs]]

    @property
    def charts(self) -> dict[str, Chart]:
        conditions, leaders = self.conditions, list(self.table["entrant"][:_MOST_ROWS])
        strength = f"Selection is {conditions.selection:g}."
        if np.isnan(self.payoffs.to_numpy().diagonal()).any():
            strength += " Mean payoffs stand in for self-play."
        members = f"{conditions.population:,} members"
        return {
            "replicator": self._lines("replicator", "Replicator dynamics", strength),
            "moran": self._lines(
                "moran",
                "The Moran process",
                f"Means of {conditions.runs:,} runs with {members}. {strength}",
            ),
            "fixation": heatmap(
                self.fixation.loc[leaders, leaders],
                title="Fixation probabilities",
                x="Mutant",
                y="Resident",
                value="Chance that one mutant takes over",
                reading=f"Among {members}; drift alone gives {1 / conditions.population:.3g}. "
                + strength,
                form=".3f",
            ),
        }

    def _lines(self, process: str, title: str, reading: str) -> Chart:
        # An entrant has one colour in both charts.
        peaks = pd.concat(self._paths).max().sort_values(ascending=False, kind="stable")
        path, named = self._paths[process], peaks.index[:DISTINCT]
        series = [Line(name, path.index, path[name]) for name in named]
        if rest := len(peaks) - len(named):
            others = path.drop(columns=named).sum(axis=1)
            series.append(Line(f"{rest:,} more, together", path.index, others, style=Style(GREY)))
        return lines(
            series, title=title, x="Generation", y="Share of the population", reading=reading
        )
