"""Playing a sweep, and its table and charts."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ..leaderboards import Leaderboard, sheets
from ..leaderboards.report import Chart, Line, heatmap, lines
from ..leaderboards.report.styles import DISTINCT, TOGETHER
from ..leaderboards.sheets import Column, Sheet
from ..leaderboards.study import Study
from ..tournament import Results, Tournament, load
from ..tournament.store import locked, output_folder
from ..tournament.workers.session import Session
from . import sweep_grid as grid

_MOST_ROWS = 40
_MOST_FAULTS = 10


def sweep(
    tournament: Tournament | str | os.PathLike[str],
    settings: Mapping[str, Iterable[Any]],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool = False,
    scheduler: Any = None,
    fresh: bool = False,
) -> "Sweep":
    """Play a tournament for each value of a setting, or each pair of values of two.

    All of them share one store, so a line-up that a value doesn't touch is played once.

    Args:
        tournament: A tournament, or its file or preset.
        settings: The values of a setting of the scenario ("budget"), of the tournament ("rounds")
            or of an entrant ("elp.spite").
        out: The folder of the store. It and the rest are those of `Tournament.run`.
        workers: How many matches to play at once.
        progress: Whether to show a progress bar.
        scheduler: A Dask scheduler to play on.
        fresh: Whether to play every match again.

    Raises:
        InputError: For a bad setting or value, before any play.
    """
    base = tournament if isinstance(tournament, Tournament) else load(tournament)
    axes = grid.axes(base, settings)
    points = grid.points(base, axes)
    folder, scratch = output_folder(out)
    with Session(workers, scheduler) as session:
        play = functools.partial(Tournament.run, workers=session, fresh=fresh)
        grid.try_own_settings(axes, points[0].tournament, play)
        with locked(folder):
            runs = [(p.labels, play(p.tournament, folder, progress=progress)) for p in points]
    return Sweep(base.scenario.title(), axes, runs, scratch)


class Sweep(Study):
    """Every entrant's score at every value.

    Attributes:
        table: A row for each value and entrant: the settings, then `entrant`, `score`, its `low`
            and `high` bounds at 95%, `utility`, `regret`, `win_rate`, `status`, and the `run`.
            A network's rows also have all drivers' last `mean_cost`, `mean_time` and `revenue`.
        played: How many matches were not yet stored.
    """

    def __init__(
        self,
        title: str,
        axes: list[grid.Axis],
        runs: list[tuple[dict[str, Any], Results]],
        scratch: object = None,
    ) -> None:
        self._axes, self._scratch, first = axes, scratch, runs[0][1]
        self._folder, self._unit = first.folder, first.setup.unit
        self.played = sum(results.played for _, results in runs)
        frames, faults = [], []
        while runs:  # Each run's matches are let go once they are scored.
            labels, results = runs.pop(0)
            board = Leaderboard(results)
            frames.append(_rows(board, labels))
            faults += [f"At {grid.describe(labels)}: {each}" for each in board.disqualifications()]
        self.table = pd.concat(frames, ignore_index=True)
        self.heading = (
            f"Sweep of {' and '.join(axis.name for axis in axes)}",
            f"{len(frames):,} variant{'s' * (len(frames) != 1)} of: {title}",
        )
        self.notes = [f"The score is the mean {self._unit}, averaged over opponents."]
        if len(self.table) > _MOST_ROWS or len(first.setup.entrants) > DISTINCT:
            self.notes.append(f"The table in the files holds all {len(self.table):,} rows.")
        if faults:
            self.notes.append("Where an entrant is out, the others' scores have one opponent less.")
        self.notes += faults[:_MOST_FAULTS]
        if len(faults) > _MOST_FAULTS:
            self.notes.append(f"And {len(faults) - _MOST_FAULTS:,} more disqualifications.")

    def results(self, run: int) -> Results:
        """All that was played at one value, by its `run` in the table."""
        return Results(self._folder, int(run), scratch=self._scratch)

    @property
    def _leading(self) -> list[str]:
        """As many entrants as a chart can tell apart: those that are swept, and then the best."""
        means = self.table.groupby("entrant")["score"].mean().sort_values(ascending=False)
        swept = [axis.entrant for axis in self._axes if axis.entrant]
        swept += [axis.key for axis in self._axes if axis.owner == "share"]
        return list(dict.fromkeys([*swept, *means.index]))[:DISTINCT]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sweep": self.table}

    @property
    def sheets(self) -> list[Sheet]:
        table = self.table[self.table["entrant"].isin(self._leading)]
        if len(table) > _MOST_ROWS:
            table = table[table["entrant"] == self._leading[0]].head(_MOST_ROWS)
        return [
            [
                *(Column(a.name, list(map(str, table[a.name])), False) for a in self._axes),
                sheets.names(table),
                sheets.numbers("Score", table["score"]),
                sheets.intervals(table["low"], table["high"]),
                *(sheets.numbers("All drivers' time", table[c]) for c in {"mean_time"} & {*table}),
            ]
        ]

    @property
    def chart(self) -> Chart:
        """The scores by one setting or, for two, the heatmap of the first of `charts`."""
        return next(iter(self.charts.values()))

    @property
    def charts(self) -> dict[str, Chart]:
        if len(self._axes) == 2:
            return {f"sweep-{n}": self._grid(name) for n, name in enumerate(self._leading, 1)}
        (axis,) = self._axes
        if all(type(each) in (int, float) for each in axis.values):
            traffic = {"sweep-time": self._times(axis)} if "mean_time" in self.table else {}
            return {"sweep": self._lines(axis)} | traffic
        scores = self.table.pivot(index="entrant", columns=axis.name, values="score")
        scores = scores.reindex(index=self._leading, columns=list(map(grid.label, axis.values)))
        return {"sweep": self._heatmap(scores, self.heading[0], axis.name, "Entrant")}

    def _lines(self, axis: grid.Axis) -> Chart:
        by_entrant = self.table.sort_values(axis.name).groupby("entrant")
        series = []
        for name in self._leading:
            rows = by_entrant.get_group(name)
            series.append(Line(name, rows[axis.name], rows["score"], rows["low"], rows["high"]))
        return lines(
            series,
            title=self.heading[0],
            x=axis.name,
            y=f"Mean {self._unit}",
            reading=f"{self.heading[1]}. Bands are 95% intervals.",
            log_x=0 < 100 * min(axis.values) <= max(axis.values),
        )

    def _times(self, axis: grid.Axis) -> Chart:
        times = self.table.groupby(axis.name)["mean_time"].first()
        return lines(
            [Line("All drivers", times.index, times, style=TOGETHER)],
            title=f"Cost of a trip without its tolls, by {axis.name}",
            x=axis.name,
            y="Cost per trip (network's units)",
            reading=f"{self.heading[1]}. Each point is of the last tenth of play.",
        )

    def _grid(self, entrant: str) -> Chart:
        across, down = self._axes
        rows = self.table[self.table["entrant"] == entrant]
        # The rows are in the order of the grid, so values of any kind need no sorting.
        cells = rows["score"].to_numpy().reshape(len(across.values), len(down.values)).T
        index, columns = (list(map(grid.label, axis.values)) for axis in (down, across))
        scores = pd.DataFrame(cells, index, columns).iloc[::-1]
        return self._heatmap(scores, f"Score of {entrant}", across.name, down.name)

    def _heatmap(self, scores: pd.DataFrame, title: str, x: str, y: str) -> Chart:
        value = f"Mean {self._unit}"
        return heatmap(scores, title=title, x=x, y=y, value=value, reading=f"{self.heading[1]}.")


def _rows(board: Leaderboard, labels: dict[str, Any]) -> pd.DataFrame:
    """A row for each entrant. The board's own table would also solve for every rating."""
    names = pd.Index(list(board.results.setup.entrants), name="entrant")
    table = board.scores["score"].table.rename(columns={"mean": "score"}).reindex(names)
    for name in ("utility", "regret", "win_rate"):
        table[name] = board.scores[name].table["mean"]
    table["status"] = table["score"].notna().map({True: "ranked", False: "unplayed"})
    table.loc[names.isin(board.faults["entrant"]), "status"] = "disqualified"
    if board.results.setup.network and board.line_ups:
        ends = board.results.convergence.dropna(subset="mean_cost").groupby("lineup").last()
        table = table.assign(**{k: ends[k].mean() for k in ("mean_cost", "mean_time", "revenue")})
    table = table.reset_index().assign(run=board.results.run)
    return pd.DataFrame(labels, table.index).join(table)
