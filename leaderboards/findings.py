"""A board's result in sentences: who won, how each entrant stands, and how a line-up went."""

import pandas as pd

from ..tournament.schedule import LineUp, label
from .board import Board
from .sheets import listed
from .standings import Standings

_SETTLED = 0.01
"""Traffic with a relative gap below this counts as at the equilibrium."""


def finding(board: Board) -> str:
    """Who won, by how much, and whether the order is clear."""
    ranked, by = board.ranked, board.rank_by
    if ranked.empty:
        return ""
    names, values, what = list(ranked["entrant"]), list(ranked[by.column]), by.title.lower()
    if pd.isna(values[0]):
        return f"No entrant's {what} is known."
    best = f"{values[0]:z{by.form}}"
    if len(names) == 1 or pd.isna(values[1]):
        return f"{names[0]} is the only entrant with a known {what}, which is {best}."
    lead = f"{abs(values[0] - values[1]):{by.form}}"
    if len(firsts := list(ranked["entrant"][ranked["rank"] == 1])) > 1:
        return (
            f"There is no clear winner: {listed(firsts)} share first place by {what}. "
            f"{names[0]} has {best}, which is {lead} ahead of {names[1]}."
        )
    won = f"{names[0]} is first by {what}, with {best}, which is {lead} ahead of {names[1]}."
    if not by.is_mean or ranked[by.bounds[0]].head(2).isna().any():
        return f"{won} With no interval, that may be down to chance."
    if ranked["rank"].dropna().is_unique:
        return f"{won} The whole order is clear."
    return f"{won} That lead is clear, but some lower places are shared."


def standings(board: Standings) -> dict[str, str]:
    """A sentence on each ranked entrant."""
    ranked, sentences = board.ranked, {}
    shared = ranked["rank"].duplicated(keep=False)
    for row, is_shared in zip(ranked.to_dict("records"), shared, strict=True):
        interval = f" (95% interval {row['low']:z.3f} to {row['high']:z.3f})" * pd.notna(row["low"])
        place = f"Rank {row['rank']}{' (shared)' * is_shared} of {len(ranked):,}"
        place = place if pd.notna(row["rank"]) else "No rank"
        sentences[row["entrant"]] = f"{place}, with a score of {row['score']:z.3f}{interval}."
    return sentences


class LineUpSummaries:
    """What each entrant of a line-up earned there and, in a network, where traffic ended."""

    def __init__(self, board: Board) -> None:
        results, self._ends = board.results, {}
        self._means = results.seats.groupby(["lineup", "entrant"])["payoff"].mean().to_dict()
        self._unit, self._network = results.setup.unit, results.setup.network
        if self._network and board.line_ups:
            curves = results.convergence.dropna(subset="mean_cost")
            self._ends = curves.groupby("lineup").last().to_dict("index")

    def of(self, line_up: LineUp) -> str:
        name = label(line_up)
        earned = [
            f"{each} earned {self._means[name, each]:z.3f}" for each in dict.fromkeys(line_up)
        ]
        return f"Mean {self._unit} in this line-up: {listed(earned, 12)}. {self.traffic(line_up)}"

    def traffic(self, line_up: LineUp) -> str:
        if not (self._network and (end := self._ends.get(label(line_up)))):
            return ""
        gap, times = end["relative_gap"], self._network.reference_times(end["round"])
        verdict = "came within 1% of" if gap < _SETTLED else "did not reach"
        return (
            f"Traffic {verdict} the equilibrium: its relative gap ended at {gap:.2%}. A trip took "
            f"{end.get('mean_time', end['mean_cost']):,.3f}, against {times['Equilibrium']:,.3f} "
            f"at the equilibrium and {times['Optimum']:,.3f} at the optimum."
        )
