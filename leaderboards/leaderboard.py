"""A tournament's leaderboard, with all the ways to show it."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path

import rich.console

from ..tournament import Results
from ..tournament.store import locked
from . import findings, notes, stale_files, terminal, written_files
from .board import Board
from .exports import Exports
from .files import as_csv, write_all
from .geojson import as_geojson
from .private_pages import private_pages
from .report import Chart, Gallery, page
from .report.gallery import Selection


class Leaderboard(Board, Exports):
    """Entrants ranked by their mean payoff over opponents, or by another measure.

    Args:
        results: A finished run.
        rank_by: One of `MEASURES`.
        without: Entrants to leave out, with every match that they played in.
        all_views: Whether to show the ratings too, which have no intervals.
    """

    @functools.cached_property
    def notes(self) -> list[str]:
        return notes.on_leaderboard(self)

    def __rich__(self) -> rich.console.Group:
        return terminal.leaderboard(self)

    def _repr_html_(self) -> str:
        return page.notebook_table(self)

    @property
    def finding(self) -> str:
        """Who won, by how much, and whether the order is clear."""
        return findings.finding(self)

    def chart(
        self,
        name: str,
        *line_up: str,
        entrants: Iterable[str] = (),
        opponent: str | None = None,
        total: bool = False,
    ) -> Chart:
        """One of the report's charts, such as "regret": of the field, or of one line-up.

        "arms" shows the first learner that is named. Without names, a chart that needs a line-up
        takes the leaders'.

        Args:
            name: Which chart.
            *line_up: The names in a line-up.
            entrants: For a chart of the field, those to show.
            opponent: For a curve of the field, keep to each entrant's matches with this one.
            total: For regret, its total up to each round, and not its mean.
        """
        return Gallery(self).chart(name, line_up, Selection.of(entrants, opponent, total))

    def write(self, folder: str | os.PathLike[str], all_bids: bool = False) -> list[Path]:
        """Write the leaderboard in each format, the tables behind it as CSV, and the report.

        Returns their paths. What Outbid derived there from other results is removed. A very long
        bids.csv is written only with `all_bids`, or if the run asked for its record.
        """
        folder, inputs = Path(folder), written_files.inputs(self, all_bids)
        # A match that was played again, as after damage, need not have come out the same.
        if not self.results.played and (files := written_files.unchanged(folder, inputs)):
            return files
        tables = {
            "payoffs.csv": self.payoffs,
            "convergence.csv": self.counted(self.results.convergence),
            "learning.csv": self.counted(self.results.learning),
            "faults.csv": self.faults,
        }
        texts = self._exports("leaderboard") | {name: as_csv(each) for name, each in tables.items()}
        optional: dict[str, Iterable[str]] = {
            **self._traffic_files(),
            **private_pages(self, {"": self}),
        }
        if self.results.recorded_moves and (all_bids or not notes.has_too_many_bids(self)):
            chunks = filter(len, map(self.counted, self.results.bid_chunks()))
            optional["bids.csv"] = (as_csv(each, header=not at) for at, each in enumerate(chunks))
        with locked(folder):
            files = write_all(folder, {**texts, **optional, "report.html": page.page(self)})
            stale_files.keep_only(self.results, folder, [folder / name for name in optional])
            written_files.note(folder, inputs, files)
        return files

    def _traffic_files(self) -> dict[str, str]:
        if not (network := self.results.setup.network):
            return {}
        flows = self.counted(self.results.flows)
        files = {"flows.csv": as_csv(flows)}
        if network.day_spacing:
            files["days.csv"] = as_csv(self.counted(self.results.days))
        if network.map.positions and not network.map.resources:
            files["flows.geojson"] = as_geojson(flows, network.map)
        return files


BoardLike = Results | Leaderboard | str | os.PathLike[str]


def board_of(source: BoardLike) -> Leaderboard:
    """A leaderboard as it is, or that of a finished run or of its folder."""
    if isinstance(source, Leaderboard):
        return source
    return Leaderboard(source if isinstance(source, Results) else Results(source))
