"""One overall board from several scenarios.

Each scenario's scores are scaled so that its worst entrant has 0 and its best has 1. The overall
score is their mean. With the scales taken as fixed, that is a weighted sum over matches, so its
intervals and ties come from the same arithmetic as one scenario's.
"""

import collections
import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import rich.console

from ..core.errors import InputError, at, unknown
from ..tournament import Results
from ..tournament.store import locked
from . import sheets, terminal
from .exports import Exports
from .files import write_all
from .leaderboard import Leaderboard
from .measures import MEASURES, measure
from .notes import doubts, omissions
from .private_pages import private_pages
from .scores import Scores, clearly_above, places
from .sheets import Sheet
from .standings import left_out

_MISSED = {
    "unranked": "`--missed zero` or `--missed skipped` ranks those who missed a scenario.",
    "zero": "A missed scenario, or a disqualification, counts as 0, the worst entrant's score.",
    "skipped": "A missed scenario, or a disqualification, is left out of that entrant's mean.",
}


class CombinedBoard(Exports):
    """Entrants, matched by name, ranked over several scenarios that each weigh the same.

    Args:
        results: Finished runs, by the name to show for each scenario.
        rank_by: One of the measures that are means over matches.
        without: Entrants to leave out wherever they played, with all their matches.
        missed: What a scenario in which an entrant has no score does to it: leaves it "unranked",
            counts as "zero", or is "skipped".

    Attributes:
        boards: Each scenario's own leaderboard.
    """

    def __init__(
        self,
        results: Mapping[str, Results],
        rank_by: str = "payoff",
        without: Iterable[str] = (),
        missed: str = "unranked",
    ) -> None:
        if not isinstance(results, Mapping) or len(results) < 2:
            raise InputError("a combined board needs a dict of two or more results, by name")
        self.rank_by, self.missed = measure(rank_by), missed.strip().lower()
        if self.missed not in _MISSED:
            raise InputError(unknown("rule for missed scenarios", missed, _MISSED))
        if not self.rank_by.is_mean:
            means = ", ".join(name for name, each in MEASURES.items() if each.is_mean)
            raise InputError(f"a combined board can't rank by {rank_by}; use one of {means}")
        self._entrants = sorted({name for each in results.values() for name in each.setup.entrants})
        self.without = left_out(without, self._entrants)
        self.boards: dict[str, Leaderboard] = {}
        for name, each in results.items():
            with at(name):
                absent = each.setup.entrants.keys() & self.without
                self.boards[name] = Leaderboard(each, rank_by, absent)
        self._scores = {name: b.scores[self.rank_by.column] for name, b in self.boards.items()}
        played = collections.Counter(n for each in self._scores.values() for n in each.entrants)
        least = len(results) if self.missed == "unranked" else 1
        self._played, self._common = played, {name for name in played if played[name] >= least}
        if not self._common:
            raise InputError(
                f"no entrant has a {self.rank_by.title.lower()} in each of "
                f"{sheets.listed(list(results))}; entrants are matched by name, and "
                "`--missed` can rank those who missed some"
            )

    def _scaled(self, scenario: str, values: "pd.Series[float]") -> "pd.Series[float]":
        means = self.rank_by.sign * self._scores[scenario].mean
        if not len(means) or not clearly_above(np.array([means.max(), means.min()])).any():
            return 0 * values + 0.5
        return (self.rank_by.sign * values - float(means.min())) / float(np.ptp(means))

    def _parts(self, scenario: str) -> pd.DataFrame:
        """Rows whose sum, averaged over repetitions, is each entrant's scaled score."""
        source, payoffs = self._scores[scenario].measure, self.boards[scenario].payoffs
        rows = payoffs[payoffs[source].notna() & payoffs["entrant"].isin(self._common)]
        rotation = self.boards[scenario].results.setup.rotation
        rows = rows.assign(repetition=rows["repetition"] // rotation)
        keys = ["entrant", "opponent", "lineup", "repetition"]
        cells = rows.groupby(keys)[source].mean().reset_index()
        opponents = cells.groupby("entrant")["opponent"].transform("nunique")
        line_ups = cells.groupby(keys[:2])["lineup"].transform("nunique")
        cells["part"] = self._scaled(scenario, cells[source]) / opponents / line_ups
        # A match's seed doesn't depend on the game, so a line-up's matches can share their luck
        # across scenarios. Those with equally many repetitions are paired, as one stratum.
        repetitions = cells.groupby(keys[:3])["repetition"].transform("size")
        return cells.assign(lineup=repetitions.astype(str) + " " + cells["lineup"])

    @functools.cached_property
    def scores(self) -> Scores:
        """The overall scores of the entrants that are ranked."""
        parts = pd.concat(map(self._parts, self.boards))
        rows = parts.groupby(["entrant", "lineup", "repetition"])["part"].sum().reset_index()
        # Scores takes a mean over strata, where this is a sum over them and a mean over scenarios.
        counted = (
            rows["entrant"].map(self._played) if self.missed == "skipped" else len(self.boards)
        )
        rows["part"] *= rows.groupby("entrant")["lineup"].transform("nunique") / counted
        looks = max(board.results.setup.looks for board in self.boards.values())
        return Scores(rows.assign(opponent=rows["lineup"]), "part", looks)

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        """A row for each entrant, best first, with its scaled `score in NAME` for each scenario.

        `missed` counts those in which it has no score. One that has no rank is `disqualified` or
        `incomplete`.
        """
        scores = self.scores
        table = scores.table.rename(columns={"mean": "score"})
        ranks = pd.DataFrame(places(scores.mean, scores.above), table.index, dtype="Int64")
        table = table.join(ranks).assign(chance_first=scores.chance_first(), status="ranked")
        table = table.reindex([name for name in self._entrants if name not in self.without])
        table["status"] = table["status"].fillna("incomplete")
        table.loc[table.index.isin(self.faults["entrant"]) & table["rank"].isna(), "status"] = (
            "disqualified"
        )
        table["missed"] = [len(self.boards) - self._played[name] for name in table.index]
        for name, each in self._scores.items():
            table[f"score in {name}"] = self._scaled(name, each.table["mean"])
        table = table.sort_values("score", ascending=False, kind="stable").reset_index()
        front = ["rank", "entrant", "score", "low", "high", "status"]
        return table[[*front, *table.columns.drop(front)]]

    @property
    def faults(self) -> pd.DataFrame:
        faults = [board.faults.assign(scenario=name) for name, board in self.boards.items()]
        return pd.concat(faults, ignore_index=True)

    def disqualifications(self, shared: bool = False) -> list[str]:
        boards = self.boards.items()
        return [f"In {n}: {line}" for n, b in boards for line in b.disqualifications(shared)]

    @property
    def heading(self) -> tuple[str, str]:
        return "Overall leaderboard", f"Scenarios: {', '.join(self.boards)}"

    @property
    def sheets(self) -> list[Sheet]:
        each = [sheets.numbers(name, self.table[f"score in {name}"]) for name in self.boards]
        # Five scenarios fit a terminal's width, or a page's.
        beside = ([sheets.names(self.table), *each[at : at + 5]] for at in range(0, len(each), 5))
        missed = [sheets.numbers("Missed", self.ranked["missed"], ".0f")]
        return [sheets.headline(self.ranked) + missed * bool(self.ranked["missed"].any()), *beside]

    @functools.cached_property
    def notes(self) -> list[str]:
        notes = [
            f"In each scenario, {self.rank_by.title.lower()} is scaled from 0 for its worst "
            "entrant to 1 for its best. The overall score is the mean, and its interval takes "
            "those scales as fixed."
        ]
        notes += omissions(self)
        if level := [n for n, each in self._scores.items() if not each.above.any()]:
            notes.append(
                f"The data separates nobody in {sheets.listed(level)}, so that scale means little."
            )
        if drawn := [n for n, board in self.boards.items() if board.results.design.share < 1]:
            notes.append(
                f"The intervals leave out the luck of the line-ups drawn in {sheets.listed(drawn)}."
            )
        if partial := list(self.table.loc[self.table["status"] == "incomplete", "entrant"]):
            notes.append(f"Not ranked, for lack of a score somewhere: {sheets.listed(partial)}.")
        if self.table["missed"].any():
            notes.append(_MISSED[self.missed])
        return [*notes, *doubts(self)]

    def __rich__(self) -> rich.console.Group:
        return terminal.render(self, [terminal.table(sheet) for sheet in self.sheets])

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write overall.csv, .md, .tex and .json, and students' pages. Returns the paths."""
        with locked(Path(folder)):
            return write_all(
                Path(folder), self._exports("overall") | private_pages(self, self.boards)
            )
