"""Which charts a leaderboard has."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.errors import InputError, unknown
from ...tournament.match import checkpoints
from ...tournament.match_log import plays_in
from ...tournament.schedule import LineUp, label
from ..board import Board
from ..files import slug
from ..measures import MEASURES
from . import field, play
from .chart import FORMATS, Chart
from .curves import Curves
from .days import days_chart
from .maps import Map
from .styles import DISTINCT, Style

MOST_PAIRED = 200
"""The heatmap's entrants."""
MOST_LINE_UPS = 2_000
MOST_SAVED = 30
_MOST_DAYS, _FEWEST_DAYS = 20_000, 50
"""The days drawn for all the line-ups together, and for one."""
_AUCTIONS = ("first-auction", "early-auction", "last-auction")
_CURVES = ("nash-gap", "relative-gap", "regret", "cost")
NAMES = ("scores", "payoffs", *_CURVES, "days", "map", "worst-links", "arms", *_AUCTIONS)


class Selection(NamedTuple):
    """What a chart is to show. See `Leaderboard.chart`."""

    entrants: tuple[str, ...] = ()
    opponent: str | None = None
    total: bool = False

    @classmethod
    def of(cls, entrants: Iterable[str], opponent: str | None, total: bool) -> "Selection":
        return cls((entrants,) if isinstance(entrants, str) else tuple(entrants), opponent, total)


_EVERYTHING = Selection()


class Gallery:
    """The charts of a leaderboard, by name: those of the whole field, and each line-up's."""

    def __init__(self, board: Board) -> None:
        self.board, self._results, self._setup = board, board.results, board.results.setup
        # By the roster, so that another ranking, or leaving some out, changes nobody's colour.
        self.styles = {name: Style.number(n) for n, name in enumerate(self._setup.entrants)}
        self.places = {name: place for place, name in enumerate(board.ranked["entrant"])}
        network = self._setup.network
        self._map = Map(network.map, network.links.capacities) if network else None

    @functools.cached_property
    def pairs(self) -> pd.DataFrame:
        """The heatmap's table."""
        names = list(self.places)[:MOST_PAIRED]
        return self.board.pairs().reindex(index=names, columns=names)

    @functools.cached_property
    def featured(self) -> list[LineUp]:
        """The line-ups to show where there is no room for all: the leaders' among themselves."""

        def order(line_up: LineUp) -> tuple[bool, list[int]]:
            places = (self.places.get(name, len(self.places)) for name in line_up)
            return len(set(line_up)) == 1, sorted(places, reverse=True)

        return sorted(self.board.line_ups, key=order)[:MOST_LINE_UPS]

    def overview(self, chosen: Selection = _EVERYTHING) -> dict[str, Chart]:
        if not self.places:
            return {}
        board, ranked, pairs = self.board, self.board.ranked, self.pairs
        if names := list(chosen.entrants):
            ranked, pairs = ranked[ranked["entrant"].isin(names)], board.pairs().loc[names, names]
        by = board.rank_by if board.rank_by.is_mean else MEASURES["payoff"]
        charts = {"scores": field.scores(ranked, self._setup, self.styles, by)}
        if pairs.notna().any(axis=None):
            charts["payoffs"] = field.payoffs(pairs, len(ranked), self._setup)
        if len(board.line_ups) > 1 or chosen != _EVERYTHING:
            names = names or [name for name in self.places if name != chosen.opponent][:DISTINCT]
            theirs = [each for each in board.line_ups if not set(each).isdisjoint(names)]
            theirs = [each for each in theirs if chosen.opponent in (None, *each)]
            curves = Curves(self._results.only(theirs), self.styles, chosen.total)
            charts |= _over_time(curves, names, None, chosen.opponent)
        return charts

    def entrants(self, names: Sequence[str]) -> Iterator[dict[str, Chart]]:
        """Each one's own curves, as means over its line-ups, if the run has several."""
        curves = Curves(self._results.only(self.board.line_ups), self.styles)
        is_repeat = len(self.board.line_ups) == 1
        return ({} if is_repeat else _over_time(curves, [name], None) for name in names)

    def line_ups(
        self, line_ups: Sequence[LineUp], total: bool = False
    ) -> Iterator[tuple[LineUp, dict[str, Chart]]]:
        """Each line-up with its charts. Those of arms are named as "arms NAME"."""
        curves = Curves(self._results.only(line_ups), self.styles, total)
        rounds = checkpoints(self._setup.options["rounds"])
        for line_up in line_ups:
            names = sorted(set(line_up), key=self.places.__getitem__)
            charts = _over_time(curves, names[:DISTINCT], line_up)
            details = self._results.mean_details(*line_up)
            if self._setup.network and "days" in details:
                most = max(_FEWEST_DAYS, _MOST_DAYS // len(line_ups))
                charts["days"] = days_chart(self._setup.network, details["days"], most)
            if self._map and "flows" in details:
                charts["map"] = self._map.chart(details["flows"])
                if worst := self._map.worst_links(details["flows"]):
                    charts["worst-links"] = worst
            for name in names:
                if plays := [v for seat, v in plays_in(details).items() if line_up[seat] == name]:
                    style, arms = self.styles[name], self._setup.arms[name]
                    charts[f"arms {name}"] = play.arms(name, style, arms, np.mean(plays, 0), rounds)
            samples = list(self._results.samples(*line_up).items())
            keys_left = _AUCTIONS[: len(samples) - 1] + _AUCTIONS[-1:]
            for key, (played, trace) in zip(keys_left, samples, strict=False):
                charts[key] = play.auction(trace, played, line_up, self.styles)
            yield line_up, charts

    def chart(self, name: str, line_up: Sequence[str], chosen: Selection = _EVERYTHING) -> Chart:
        """See `Leaderboard.chart`."""
        key = name.strip().lower().replace("_", "-")
        if key not in NAMES:
            raise InputError(unknown("chart", name, NAMES))
        if not self.places:
            raise InputError("there is no chart, since no match is left")
        for each in filter(None, (*chosen.entrants, chosen.opponent)):
            if each not in self.places:
                raise InputError(unknown("entrant", each, self.places))
        if (chosen.total and key != "regret") or (chosen.opponent and key not in _CURVES):
            raise InputError("total is for the chart of regret, and opponent for a curve")
        if not line_up and key in (overview := self.overview(chosen)):
            return overview[key]
        if chosen.entrants or chosen.opponent:
            raise InputError(
                f"these entrants have no chart {key!r} of the field; name a line-up alone"
            )
        names = self._results.stored(line_up).names if line_up else self.featured[0]
        if left_out := set(names) - set(self.places):
            raise InputError(f"{min(left_out)} is left out of this leaderboard")
        _, charts = next(self.line_ups([names], chosen.total))
        for each in [key, *(f"{key} {entrant}" for entrant in line_up or names)]:
            if each in charts:
                return charts[each]
        offered = ", ".join(dict.fromkeys(each.split()[0] for each in charts)) or "none"
        raise InputError(f"the line-up {label(names)} has no chart {key!r}; it has {offered}")

    def save(self, folder: str | os.PathLike[str], kind: str = "svg") -> list[Path]:
        """Save the overview's charts, and those of the first line-ups in a folder for each."""
        if (kind := kind.strip().lower()) not in FORMATS:
            raise InputError(unknown("format", kind, FORMATS))
        groups = {Path(folder): self.overview()}
        for number, (line_up, charts) in enumerate(self.line_ups(self.featured[:MOST_SAVED]), 1):
            groups[Path(folder, f"{number:02}-{slug(label(line_up).lower())}")] = charts
        files: dict[str, Path] = {}
        for place, charts in groups.items():
            for name, chart in charts.items():
                file = place / f"{slug(name.lower())}.{kind}"
                while str(file) in files:  # Two names can have one slug.
                    file = file.with_stem(f"{file.stem}_")
                files[str(file)] = chart.save(file)
        return list(files.values())


def _over_time(
    curves: Curves, names: list[str], line_up: LineUp | None, opponent: str | None = None
) -> dict[str, Chart]:
    draws = curves.nash_gap, curves.relative_gap, curves.regret, curves.cost
    drawn = zip(_CURVES, (draw(names, line_up) for draw in draws), strict=True)
    charts = {key: chart for key, chart in drawn if chart}
    if opponent:
        titles = {
            k: f"{c.title.partition(', averaged')[0]} against {opponent}" for k, c in charts.items()
        }
        return {key: dataclasses.replace(each, title=titles[key]) for key, each in charts.items()}
    return charts
