"""Theorem 4: on separate cliques of arms, regret grows with their number whatever the learner.

The paper builds the arms, and leaves the opponent to Mannor and Shamir's proof. Here a clique is
the arms with one opening bid. The opponent lets half of all openings win, and tops the rest with
its whole budget, but lets one clique's win slightly more often: too slightly to be found in time.
"""

import math

import numpy as np
import pandas as pd

from ..agents import ELP, Exp3, MirrorDescent, Seat
from ..agents.mirror_descent import Mixes
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from ..tournament.match import MOST_ROUNDS
from .claims import Outcome, at_least, equal, grows
from .shared_setup import ADAPTIVE, EXP3, PAPER, TOTAL_REGRET, Lab, Row, guide, mean_lines

CONSTANT = 0.06
"""The proof's. The theorem's statement misprints it as 0.6."""
ROOT = 0.4
"""The least exponent that counts as a square root."""
MATCHES = 8
"""The least number behind a mean. The theorem bounds an expectation, and not each match."""
DEGREE = 1
EDGE = 1 / 6
"""The favoured clique's extra chance to win, in units of √(cliques / T)."""

# Beside so large a stake, the openings cost next to nothing: a reward is 0 or 1.
GAME = DollarAuction(stake=1_000_000, budget=12)


class Lottery(MirrorDescent):
    """Draws its arm by fixed chances: its one episode outlasts the match."""

    episode: int = MOST_ROUNDS
    chances: tuple[float, ...]

    def learners(self, seat: Seat) -> Mixes:
        state = super().learners(seat)
        state.mix[: len(self.chances)] = self.chances
        return state


def cliques(count: int) -> list[str]:
    openings = range(1, count + 1)
    return [f"ladder({bid},1,{bid + more})" for bid in openings for more in range(DEGREE + 1)]


def adversary(favoured: int, edge: float) -> Lottery:
    def top_others(mine: int, theirs: int) -> int | None:
        return None if theirs in (0, favoured) else GAME.budget

    arms = ["never", "defer(allin)", top_others]
    return Lottery(name=f"adversary {favoured}", arms=arms, chances=(0.5, 0.5 - edge, edge))


def run(lab: Lab) -> Outcome:
    counts = lab.size((2, 4, 6, 8), (2, 3))
    rounds = 374 * len(cliques(counts[-1])) ** 3 + 1  # The theorem's condition.
    rows, built = list[Row](), 0
    for count in counts:
        arms, turns = cliques(count), math.ceil(lab.size(MATCHES, 1) / count)
        graph = GAME.arm_set(arms).exploration()
        degree = (graph.reveals | graph.reveals.T).sum(axis=1).min() - 1
        built += (graph.independence, degree) == (count, DEGREE)
        for learner in (
            ELP(name=PAPER, tuning="paper", arms=arms),
            ELP(name=ADAPTIVE, arms=arms),
            Exp3(name=EXP3, arms=arms),
        ):
            # The bound is on the mean over which clique is favoured, so each has its turn.
            for favoured in range(1, count + 1):
                opponent = adversary(favoured, EDGE * math.sqrt(count / rounds))
                rows += lab.duels(GAME, learner, opponent, rounds, turns, favoured=favoured)
    data = pd.DataFrame(rows)
    data["bound"] = CONSTANT * np.sqrt(data["arms"] / (DEGREE + 1) * rounds)

    claims = [
        equal(
            f"Each of {len(counts)} arm sets has minimum degree m = {DEGREE} and α = K/(m + 1)",
            built,
            len(counts),
        )
    ]
    for name, group in data.groupby("learner", sort=False):
        means = group.groupby("arms")[["regret", "bound"]].mean()
        claims += [
            at_least(
                f"Theorem 4, {name}: least mean regret over 0.06√(αT), T = {rounds:,}",
                (means["regret"] / means["bound"]).min(skipna=False),
                1,
            ),
            grows(f"{name}: regret grows at least as √K", group, "arms", "regret", least=ROOT),
        ]
    figure = lines(
        [*mean_lines(data, "arms", "regret"), guide("Theorem 4", data, "arms", "bound")],
        title="Regret on separate cliques",
        reading=f"Each arm has one neighbour. Over {rounds:,} rounds, no mean should lie below "
        "the bound.",
        x="arms, K",
        y=TOTAL_REGRET,
    )
    return Outcome(claims, data, {"lower-bound": figure})
