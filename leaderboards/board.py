"""The figures of a tournament's leaderboard."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import InputError
from ..tournament import Results
from ..tournament.schedule import label
from . import ratings, sheets
from .leave_one_out import means_without
from .measures import MEASURES, Measure, measure
from .scores import Scores, clearly_above, places
from .sheets import Sheet
from .standings import PRIVATE, Standings, left_out

_COUNTS = ["calls", "forgiven"]
_MOST_SEATS_LEFT_OUT = 20
"""Leaving out each entrant takes work that grows with the cube of the seats."""
_ALWAYS_RATED, _LEAST_SHARE_MET = 200, 0.1
"""Ratings take work that grows with the cube of the entrants, however few pairs have met."""


class Baseline(NamedTuple):
    name: str
    score: float
    place: int
    """How many entrants stand above it."""


class Board(Standings):
    """The scores, ratings and ranks of a run. `Leaderboard` adds the ways to show them.

    Attributes:
        line_ups: The names in each line-up that counts.
        payoffs: The rows of `results.payoffs` that count, with `won`: 1, ½ or 0.
    """

    def __init__(
        self,
        results: Results,
        rank_by: str = "payoff",
        without: Iterable[str] = (),
        all_views: bool = False,
    ) -> None:
        self.results, self.rank_by, self.all_views = results, measure(rank_by), all_views
        self.without = left_out(without, results.setup.entrants)
        self.line_ups = [each for each in results.line_ups if set(each).isdisjoint(self.without)]
        if self.without and not self.line_ups:
            raise InputError(f"no match is left without {', '.join(self.without)}")
        payoffs = self.counted(results.payoffs)
        lead = (payoffs["payoff"] - payoffs["opponent_payoff"]).astype(float)
        lead = lead.mask(lead.abs() <= 1e-12 * payoffs["payoff"].abs(), 0)
        self.payoffs = payoffs.assign(won=(np.sign(lead) + 1) / 2)

    def counted(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of one of the results' tables whose `lineup` counts."""
        if not self.without:
            return table
        return table[table["lineup"].isin(map(label, self.line_ups))].reset_index(drop=True)

    @functools.cached_property
    def scores(self) -> dict[str, Scores]:
        """The measures that are means over matches, by their column in the table."""
        sources = {"score": "payoff", "utility": "utility", "regret": "regret", "win_rate": "won"}
        design = self.results.design
        return {name: Scores(self.payoffs, source, *design) for name, source in sources.items()}

    @functools.cached_property
    def ratings(self) -> pd.DataFrame:
        """The measures that are functions of the pairs' results, with a row for each entrant."""
        means = self._pair_means("payoff")
        worst = means.groupby("entrant").min().reindex(self.scores["score"].entrants).astype(float)
        if not self.is_rated:
            columns = [each.column for each in MEASURES.values() if not each.is_mean]
            return worst.to_frame("worst").reindex(columns=columns)
        payoffs, won = self.pairs(), self.pairs("won")
        # Each pair weighs the same, however many repetitions it took to settle.
        met = self.payoffs[self.payoffs["entrant"] != self.payoffs["opponent"]]
        met = met[["entrant", "opponent", "lineup", "repetition"]].drop_duplicates()
        matches = len(met) / max(len(met[["entrant", "opponent"]].drop_duplicates()), 1)
        rated = {
            "worst": worst,
            "elo": ratings.bradley_terry(won * matches),
            "nash_average": ratings.nash_average(payoffs),
            "alpha_rank": ratings.alpha_rank(payoffs),
            "lottery": ratings.maximal_lottery(won),
        }
        return pd.DataFrame(rated, payoffs.index)

    @functools.cached_property
    def is_rated(self) -> bool:
        """False in a large field where few pairs met, unless the ratings were asked for."""
        count, by = len(self.scores["score"].entrants), self.rank_by
        asked = self.all_views or not (by.is_mean or by.column == "worst")
        if asked or count <= _ALWAYS_RATED:
            return True
        return len(self._pair_means("payoff")) >= _LEAST_SHARE_MET * count**2

    def _order(self, by: Measure) -> tuple["pd.Series[float]", NDArray[np.bool_]]:
        """A measure's values, signed so that more is better, and who is clearly above whom."""
        if by.is_mean:
            scores = self.scores[by.column]
            above = scores.above if by.sign > 0 else scores.above.T
            return by.sign * scores.table["mean"], above
        values = self.ratings[by.column].to_numpy(np.float64)
        # The ratings are found by iteration, so equals may differ in their last digits.
        margin = 1e-6 * (abs(values[:, None]) + abs(values))
        return self.ratings[by.column], clearly_above(values, margin)

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        """A row for each entrant, best first, and then one for each that is disqualified.

        `low` and `high` bound the score at 95%, as `regret_low` and its like bound the other
        means. `rank`, `best_rank`, `worst_rank` and `chance_first` are by the measure that ranks,
        and entrants that it can't separate share a rank. Every measure has a column.
        """
        table = self.scores["score"].table.rename(columns={"mean": "score"})
        for name in ("utility", "regret", "win_rate"):
            table[[name, f"{name}_low", f"{name}_high"]] = self.scores[name].table.reindex(
                table.index
            )
        shares = [*MEASURES["win-rate"].bounds]
        table[shares] = table[shares].clip(0, 1)
        by = self.rank_by
        values, above = self._order(by)
        ranks = pd.DataFrame(
            places(np.array(values, np.float64), above), values.index, dtype="Int64"
        )
        chance = self.scores[by.column].chance_first(by.sign) if by.is_mean else np.nan
        table = table.join(self.ratings).join(ranks.assign(chance_first=chance))
        means = self._pair_means("payoff").dropna().sort_values(kind="stable").reset_index()
        table["worst_opponent"] = means.groupby("entrant")["opponent"].first()
        seats = self.counted(self.results.seats).reindex(columns=["entrant", *_COUNTS])
        totals = seats.groupby("entrant")[_COUNTS].sum()
        table = table.join(totals.astype("Int64"))
        keys = {"rank": True, by.column: by.sign < 0}
        if not by.is_mean:
            keys = {"rank": True, "score": False}
        table = table.sort_values(list(keys), ascending=list(keys.values()))
        table = table.assign(status="ranked").rename_axis("entrant").reset_index()
        out = self.faults[["entrant"]]
        table = pd.concat([table, out.assign(status="disqualified")], ignore_index=True)
        front = ["rank", "entrant", "score", "low", "high", "utility", "status"]
        return table[[*front, *table.columns.drop(front)]]

    @property
    def faults(self) -> pd.DataFrame:
        faults = self.results.faults
        return faults[~faults["entrant"].isin(self.without)]

    def shared_message(self, entrant: str, message: str) -> str:
        return PRIVATE if entrant in self.results.setup.submissions else message

    @property
    def baseline(self) -> Baseline | None:
        """The game's line to beat, such as never bidding, if it has one and scores rank."""
        if not self.results.setup.baseline or self.rank_by.column != "score":
            return None
        name, score = self.results.setup.baseline
        return Baseline(name, score, int((self.ranked["score"] >= score).sum()))

    @property
    def heading(self) -> tuple[str, str]:
        setup = self.results.setup
        matches = sum(self.results.stored(each).repetitions for each in self.line_ups)
        rounds = setup.options["rounds"]
        length = f"{rounds:,} round{'s' * (rounds != 1)}"
        if chance := setup.options.get("stop_chance"):
            length = f"up to {length}, with a chance of {chance:g} to stop after each"
        played = f"{matches:,} match{'es' * (matches != 1)} of {length}"
        return setup.title, played

    @property
    def shown_measures(self) -> list[Measure]:
        """From the score on. Ratings can swing on noise, so they are shown only if asked for."""
        asked = (self.rank_by, MEASURES["worst"])
        return [
            each for each in MEASURES.values() if each.is_mean or each in asked or self.all_views
        ]

    @property
    def hidden_measures(self) -> list[Measure]:
        return [each for each in MEASURES.values() if each not in self.shown_measures]

    @property
    def sheets(self) -> list[Sheet]:
        ranked, by = self.ranked, self.rank_by
        beside = [MEASURES["utility"]] if by.column == "score" else [by]
        others = [
            each
            for each in self.shown_measures
            if each.column != "score" and each not in beside and ranked[each.column].notna().any()
        ]
        views = [sheets.names(ranked), *sheets.measured(ranked, others)]
        return [
            sheets.headline(ranked, beside, by if by.is_mean else None),
            *[views] * (len(ranked) > 1),
            *sheets.calls(ranked),
        ]

    def pairs(self, column: str = "payoff") -> pd.DataFrame:
        """The mean of a column of `payoffs` for each entrant (rows) against each (columns)."""
        names = self.scores["score"].entrants
        return self._pair_means(column).unstack().reindex(index=names, columns=names).astype(float)

    def _pair_means(self, column: str) -> "pd.Series[float]":
        cells = self.payoffs.groupby(["entrant", "opponent", "lineup"])[column].mean()
        return cells.groupby(["entrant", "opponent"]).mean()

    @functools.cached_property
    def leaders(self) -> dict[str, list[str]]:
        """By each measure's name, who comes first, or may: all whom nobody is clearly above.

        A measure that is unknown for some entrant has no leader.
        """
        leaders = {}
        for name, each in MEASURES.items():
            if not (each.is_mean or self.ratings[each.column].notna().any()):
                continue
            values, above = self._order(each)
            if len(values) == len(self.scores["score"].entrants) > 0:
                leaders[name] = sorted(values.index[np.flatnonzero(~above.any(axis=0))])
        return leaders

    @functools.cached_property
    def leaders_without(self) -> list[tuple[str, str]]:
        """Each entrant whose absence would put another first, and that other.

        A lead that passes between entrants who share first place does not count.
        """
        by, ranked = self.rank_by, self.ranked
        if not by.is_mean or len(ranked) < 3 or len(self.line_ups[0]) > _MOST_SEATS_LEFT_OUT:
            return []
        means = by.sign * means_without(self.payoffs, self.scores[by.column].measure)
        held = means.reindex(columns=ranked["entrant"][ranked["rank"] == 1]).max(axis=1)
        changed = means[means.max(axis=1) > held + 1e-9 * held.abs()]
        return [(str(absent), str(rest.idxmax())) for absent, rest in changed.iterrows()]
