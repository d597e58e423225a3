"""Theorem 6 and Corollary 7: on the thresholds, ELP's regret barely grows with the budget."""

import pandas as pd

from ..agents import Exp3, ThresholdELP
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from .bounds import bounded, corollary_3, theorem_2
from .claims import Outcome, equal, grows
from .shared_setup import ADAPTIVE, EXP3, PAPER, TOTAL_REGRET, Lab, Row, guide, mean_lines, raisers

BARELY = 0.25
"""The exponent halfway between no growth and the square root in Exp3's bound."""


def run(lab: Lab) -> Outcome:
    # These differ by multiples of s − 1, so that O'Neill's opening is the same in each.
    budgets = lab.size((50, 107, 202, 411), (50, 107))
    rounds, rows = lab.size(300_000, 20_000), list[Row]()
    for learner in (
        ThresholdELP(name=PAPER, tuning="paper"),
        ThresholdELP(name=ADAPTIVE),
        Exp3(name=EXP3, arms="thresholds"),
    ):
        for budget in budgets:
            game = DollarAuction(budget=budget)
            rows += lab.duels(game, learner, raisers(budget), rounds, lab.size(3, 1))
    data = pd.DataFrame(rows)
    data["bound"] = corollary_3(data)
    paper, adaptive, exp3 = (group for _, group in data.groupby("learner", sort=False))

    span = f"from b = {budgets[0]} to {budgets[-1]}"
    claims = [
        equal(f"The thresholds have α = 1, {span}", paper["independence"].max(), 1),
        bounded(f"Theorem 6: regret at T = {rounds:,}", paper.assign(bound=theorem_2(paper))),
        bounded(f"Corollary 7: regret at T = {rounds:,}", paper),
        grows(f"{PAPER}: regret barely grows, {span}", paper, "budget", "regret", most=BARELY),
        grows(f"{ADAPTIVE}: regret barely grows", adaptive, "budget", "regret", most=BARELY),
        grows(f"{EXP3}: regret does grow", exp3, "budget", "regret", least=BARELY),
    ]
    figure = lines(
        [*mean_lines(data, "budget", "regret"), guide("Corollary 7", paper, "budget", "bound")],
        title="Regret on the thresholds",
        reading=f"There are b + 1 arms, and {rounds:,} rounds. A flat line does not grow.",
        x="budget, b",
        y=TOTAL_REGRET,
    )
    return Outcome(claims, data, {"threshold": figure})
