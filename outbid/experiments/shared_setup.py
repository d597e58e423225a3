"""What the experiments share: seeded matches, a stock opponent, and lines through their results."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import pandas as pd

from ..agents import ELP, MetaStrategy, Random
from ..agents.elp import Weights
from ..leaderboards.report import Line
from ..scenarios import DollarAuction, Scenario
from ..tournament.match import Match

Size = TypeVar("Size")
Row = dict[str, Any]
PAPER, ADAPTIVE, EXP3 = "ELP, paper", "ELP, adaptive", "Exp3"
"""The learners' names, which enter the seeds."""
TOTAL_REGRET = "total regret, in rewards from 0 to 1"


@dataclasses.dataclass
class Lab:
    seed: int = 1
    quick: bool = False
    tell: Callable[[str], object] = lambda news: None
    """Hears of each match as it starts."""

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    def match(
        self, game: Scenario, line_up: list[MetaStrategy], rounds: int, repetition: int = 0
    ) -> Match:
        self.tell(f"{line_up[0].name}, {rounds:,} rounds, repetition {repetition + 1}")
        return Match.model_for(game)(game, line_up, rounds, self.seed, repetition)

    def duels(
        self,
        game: DollarAuction,
        learner: MetaStrategy,
        opponent: MetaStrategy,
        rounds: int,
        repetitions: int,
        **labels: object,
    ) -> Iterator[Row]:
        """A row for each match, with the learner's regret as the paper counts it.

        That is a total, of rewards scaled to [0, 1]. ELP with the paper's tuning also gives the
        numbers that its bounds need: α, β and ε.
        """
        low, high = game.utility_range(learner.spite)
        for repetition in range(repetitions):
            with self.match(game, [learner, opponent], rounds, repetition) as match:
                log, player = match.advance().log(), match.players[0]
                row = labels | {
                    "learner": learner.name,
                    "budget": game.budget,
                    "arms": int(player.arms.counts[0]),
                    "rounds": rounds,
                    "repetition": repetition,
                    "payoff": log.seats["payoff"][0],
                    "regret": log.seats["regret"][0] * rounds / (high - low),
                    "nash_gap": log.curves["nash_gap"][-1],
                }
                if isinstance(learner, ELP) and learner.tuning == "paper":
                    graph = player.arms.exploration(learner.spite > 0)
                    weights = cast(Weights, player.learners).at(0)
                    row["independence"] = int(graph.independence)
                    row["rate"] = weights.rate
                    row["least_chance"] = weights.explore * graph.mix[graph.mix > 0].min()
            yield row


def raisers(highest: int) -> Random:
    """An opponent that raises by 1, to a limit drawn afresh from ten that are evenly spread."""
    limits = (highest * tenth // 10 for tenth in range(1, 11))
    return Random(name="raisers", arms=[f"ladder(1,1,{limit})" for limit in limits])


def mean_lines(rows: pd.DataFrame, x: str, y: str, by: str = "learner") -> list[Line]:
    """A line for each group, through its means, in a band from its least to its greatest."""
    found = []
    for name, group in rows.groupby(by, sort=False):
        table = group.groupby(x)[y].agg(["mean", "min", "max"])
        found.append(Line(str(name), table.index, table["mean"], table["min"], table["max"]))
    return found


def guide(name: str, rows: pd.DataFrame, x: str, y: str) -> Line:
    means = rows.groupby(x)[y].mean().dropna()
    return Line(name, means.index, means, guide=True)
