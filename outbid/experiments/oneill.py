"""O'Neill's opening, and what a malicious bidder can do to it. A unit is 5 cents."""

import pandas as pd

from ..agents import Fixed, Malicious, ONeill
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from ..scenarios.auction.solution import best_response, subgame_perfect
from .claims import Outcome, at_least, equal
from .shared_setup import Lab, guide, mean_lines

CENTS, STAKE, BUDGET = 5, 20, 50
LEARNT = 0.95
"""The share of the greatest harm that a learner must do, over its whole match."""


def run(lab: Lab) -> Outcome:
    rounds, rows = lab.size(100_000, 20_000), []
    for budget in lab.size(range(30, 101, 10), range(30, 51, 10)):
        game = DollarAuction(stake=STAKE, budget=budget)
        replies = (best_response(game, "oneill", 1.0, starts) for starts in (True, False))
        exact = {"predicted": budget - STAKE + 1, "best": min(each.utility for each in replies)}
        for rival in (Fixed(name="bait", strategy="bait"), Malicious()):
            (row,) = lab.duels(game, ONeill(), rival, rounds, 1)
            rows.append({"budget": budget, "rival": rival.name, "loss": -row["payoff"]} | exact)
    data = pd.DataFrame(rows)
    bait, learner = (data[data["rival"] == name] for name in ("bait", "malicious"))

    game = DollarAuction(stake=STAKE, budget=BUDGET)
    (peace,) = lab.duels(game, ONeill(), Fixed(strategy="never"), 100, 1)
    budgets = f"of {len(bait)} budgets"
    claims = [
        equal(
            "Backward induction opens at 60 cents, with budgets of $2.50",
            CENTS * subgame_perfect(game)[0, 0],
            60,
        ),
        equal("Unopposed, oneill buys the dollar for 60 cents", 100 - CENTS * peace["payoff"], 60),
        equal(
            "In play, bait makes oneill lose b − s + 1 at s = 20, b = 50",
            bait.set_index("budget")["loss"][BUDGET],
            BUDGET - STAKE + 1,
        ),
        equal(
            f"It does so at each {budgets}", (bait["loss"] == bait["predicted"]).sum(), len(bait)
        ),
        equal(
            f"The malicious best response does just that harm, at each {budgets}",
            (bait["best"] == bait["predicted"]).sum(),
            len(bait),
        ),
        at_least(
            f"A malicious ELP learns that harm: the least share that it does in {rounds:,} rounds",
            (learner["loss"] / learner["predicted"]).min(),
            LEARNT,
        ),
    ]
    figure = lines(
        [
            *mean_lines(data, "budget", "loss", "rival"),
            guide("b − s + 1", bait, "budget", "predicted"),
        ],
        title="What O'Neill's strategy loses to a malicious bidder",
        reading="The stake is 20. The lines coincide where the claim holds.",
        x="budget",
        y="loss per auction",
    )
    return Outcome(claims, data, {"oneill": figure})
