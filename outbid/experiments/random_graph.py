"""Section 4 and Theorem 5: an oracle reveals each of 8,000 arms with the chance v."""

import math
from typing import Literal

import pandas as pd

from ..agents import ELP
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from .bounds import bounded, theorem_5
from .claims import Claim, Outcome, at_most, number, verdict
from .shared_setup import TOTAL_REGRET, Lab, Row, mean_lines, raisers

WATCHED, ERRORS = 200, 4
"""Over this many rounds, the share revealed must be within this many standard errors of v."""


def run(lab: Lab) -> Outcome:
    game, count = DollarAuction(), lab.size(8_000, 200)
    least = math.ceil(100 * count**-0.1) / 100  # The paper's condition (2).
    opponent, rounds = raisers(game.budget), lab.size(10_000, 2_000)

    def elp(tuning: Literal["paper", "adaptive"], chance: float) -> ELP:
        return ELP(name=f"ELP, {tuning}", arms=f"ladders({count})", tuning=tuning, oracle=chance)

    rows = list[Row]()
    for tuning in ("paper", "adaptive"):
        for chance in (0, 0.1, least, 1):
            rows += lab.duels(game, elp(tuning, chance), opponent, rounds, 3, oracle=chance)
    # The bound first falls below T near a million rounds, which is too long to repeat.
    longest = lab.size(1_000_000, 5_000)
    rows += lab.duels(game, elp("paper", least), opponent, longest, 1, oracle=least)
    data = pd.DataFrame(rows)
    data["bound"] = theorem_5(data).where(data["oracle"] >= least)
    short = data[data["rounds"] == rounds]

    with lab.match(game, [elp("adaptive", least), opponent], WATCHED) as match:
        revealed = sum(match.advance(1).players[0].fleet.oracle.count for _ in range(WATCHED))
    claims = [
        at_most(
            f"The oracle reveals a share v = {least} of K = {count:,} arms: the difference",
            abs(revealed / (WATCHED * count) - least),
            ERRORS * math.sqrt(least * (1 - least) / (WATCHED * count)),
        ),
        *(
            bounded(f"Theorem 5: regret at K = {count:,}, v ≥ {least}, T = {horizon:,}", group)
            for horizon, group in data.dropna(subset="bound").groupby("rounds")
        ),
    ]
    for name, group in short.groupby("learner", sort=False):
        alone, helped = (group["regret"][group["oracle"] == chance] for chance in (0, least))
        claims.append(
            Claim(
                f"{name}: v = {least} lowers regret at T = {rounds:,}, worst match against best",
                f"< {number(alone.min())}",
                number(helped.max()),
                verdict(helped.max() < alone.min()),
            )
        )
    figure = lines(
        mean_lines(short, "oracle", "regret"),
        title="Regret with an oracle",
        reading=f"{count:,} arms and {rounds:,} rounds. Theorem 5 needs v ≥ {least}.",
        x="chance that the oracle reveals an arm, v",
        y=TOTAL_REGRET,
        log_y=True,
    )
    return Outcome(claims, data, {"random-graph": figure})
