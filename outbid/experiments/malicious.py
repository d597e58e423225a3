"""Theorem 8: ELP against a malicious ELP earns the minimax value in the long run."""

import pandas as pd

from ..agents import ELP, Malicious
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from ..scenarios.auction.solution import malicious_duel
from .bounds import corollary_3
from .claims import Outcome, at_most, grows
from .shared_setup import Lab, Row, mean_lines

FALLING = -0.25
"""The greatest exponent that counts as falling: half of the theorem's −½."""
NEAR = 0.02
"""The share of the value by which the payoff may miss it in the end."""

# On the natural arm sets the theorem is trivial. These have a fully mixed equilibrium.
GAME = DollarAuction(stake=10, budget=12)
ARMS = ["ladder(1,3,5)", "ladder(2,1,5)", "ladder(3,2,5)"]


def run(lab: Lab) -> Outcome:
    value, (low, high) = malicious_duel(GAME, ARMS, ARMS).value, GAME.utility_range()
    horizons, rows = [10**power for power in range(2, lab.size(8, 6))], list[Row]()
    for tuning in ("paper", "adaptive"):
        learner = ELP(name=f"ELP, {tuning}", arms=ARMS, tuning=tuning)
        rival = Malicious(arms=ARMS, tuning=tuning)
        for rounds in horizons:
            rows += lab.duels(GAME, learner, rival, rounds, lab.size(5, 3), value=value)
    data = pd.DataFrame(rows)
    data["distance"] = (data["payoff"] - value).abs()
    data["bound"] = corollary_3(data) / data["rounds"] * (high - low)

    ends = data[data["rounds"].isin([horizons[0], horizons[-1]])].dropna(subset="bound")
    claims = [
        at_most(
            f"Theorem 8: the payoff's distance from the value at T = {rounds:,}",
            group["distance"].max(),
            group["bound"].min(),
            max(value - low, high - value),
        )
        for rounds, group in ends.groupby("rounds")
    ]
    for name, group in data.groupby("learner", sort=False):
        claims += [
            at_most(
                f"{name}: that distance ends within {NEAR:.0%} of the value, {value:.4f}",
                group["distance"][group["rounds"] == horizons[-1]].max(),
                NEAR * value,
            ),
            grows(f"{name}: that distance falls", group, "rounds", "distance", most=FALLING),
            grows(f"{name}: the duality gap falls", group, "rounds", "nash_gap", most=FALLING),
        ]
    series = [
        line._replace(name=f"{line.name}: {label}")
        for column, label in (("nash_gap", "duality gap"), ("distance", "distance"))
        for line in mean_lines(data, "rounds", column)
    ]
    figure = lines(
        series,
        title="ELP against a malicious ELP",
        reading=f"The distance is the mean payoff's from the minimax value, {value:.4f}.",
        x="rounds, T",
        y="profit per auction",
        log_x=True,
        log_y=True,
    )
    return Outcome(claims, data, {"malicious": figure})
