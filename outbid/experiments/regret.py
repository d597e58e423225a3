"""Theorem 2 and Corollary 3: ELP's regret against its bound, as T, α and β vary."""

import functools

import pandas as pd

from ..agents import ELP, Random, Seat
from ..agents.elp import Weights
from ..leaderboards.report import lines
from ..scenarios import DollarAuction
from ..scenarios.auction.strategies import Strategy
from .bounds import bounded, corollary_3, theorem_2
from .claims import Outcome, grows
from .shared_setup import ADAPTIVE, PAPER, TOTAL_REGRET, Lab, Row, guide, mean_lines, raisers

ROOT = 0.6
"""The greatest exponent that counts as a square root, with room for the bound's logarithms."""
RISING = 0.1
"""The least exponent that counts as growth."""

CHAINED, UNREACHED = 32, 60


class ChosenRate(ELP):
    """The paper's tuning at any β, with Theorem 2's γ."""

    rate: float

    def learners(self, seat: Seat) -> Weights:
        graph = seat.exploration(False)
        return Weights.of(
            seat, exploration=graph.mix, rate=self.rate, explore=self.rate / graph.coverage
        )


def chains(game: DollarAuction, count: int) -> list[Strategy]:
    """The same 32 ladders, cut into chains of which none reveals another.

    Each chain has its own answer to a bid that the opponent never makes. So the arms' rewards stay
    as they are, and only the independence number changes.
    """

    def answer(limit: int, mine: int, theirs: int) -> int | None:
        if theirs == UNREACHED:
            return UNREACHED + 1 + (limit - 1) * count // CHAINED
        return theirs + 1 if theirs < limit else None

    limits = range(1, CHAINED + 1)
    return [game.strategy(functools.partial(answer, each), f"to {each}") for each in limits]


def run(lab: Lab) -> Outcome:
    game, wide = DollarAuction(), DollarAuction(budget=100)
    opponent, repetitions = raisers(game.budget), lab.size(3, 1)
    horizons = [10**power for power in range(3, lab.size(8, 6))]
    rounds, rows = horizons[-2], list[Row]()
    for learner in (ELP(name=PAPER, tuning="paper"), ELP(name=ADAPTIVE), Random()):
        for horizon in horizons:
            rows += lab.duels(game, learner, opponent, horizon, repetitions, varied="rounds")
    for count in (1, 2, 4, 8, 16, 32):
        learner = ELP(name=PAPER, tuning="paper", arms=chains(wide, count))
        rows += lab.duels(wide, learner, opponent, rounds, repetitions, varied="independence")
    for rate in (1e-5, 1e-4, 1e-3):
        learner = ChosenRate(name=PAPER, tuning="paper", rate=rate)
        rows += lab.duels(game, learner, opponent, rounds, repetitions, varied="rate")
    data = pd.DataFrame(rows)
    data["bound"] = (
        corollary_3(data).reindex(data.index).mask(data["varied"] == "rate", theorem_2(data))
    )

    by_time, by_graph, by_rate = (group for _, group in data.groupby("varied", sort=False))
    paper = by_time[by_time["learner"] == PAPER]
    claims = [
        *(
            bounded(f"Theorem 2: regret at β = {rate:g}, T = {rounds:,}", group)
            for rate, group in by_rate.groupby("rate")
        ),
        *(
            bounded(f"Corollary 3: regret at T = {horizon:,}", group)
            for horizon, group in paper.groupby("rounds")
        ),
        bounded(f"Corollary 3: regret at each α from 1 to 32, T = {rounds:,}", by_graph),
        grows(
            f"Regret grows no faster than √T, from T = {horizons[-3]:,} to {horizons[-1]:,}",
            paper[paper["rounds"] >= horizons[-3]],
            "rounds",
            "regret",
            most=ROOT,
        ),
        grows(
            "Regret grows with α, and no faster than √α",
            by_graph,
            "independence",
            "regret",
            RISING,
            ROOT,
        ),
    ]
    chart = functools.partial(lines, y=TOTAL_REGRET, log_x=True, log_y=True)
    in_time = chart(
        [
            *mean_lines(by_time, "rounds", "regret"),
            guide("Corollary 3", paper, "rounds", "bound"),
            guide("T, the trivial bound", paper, "rounds", "rounds"),
        ],
        title="Regret and the length of the match",
        reading="The bound says something only where it lies below T.",
        x="rounds, T",
    )
    in_graph = chart(
        [
            *mean_lines(by_graph, "independence", "regret"),
            guide("Corollary 3", by_graph, "independence", "bound"),
        ],
        title="Regret and the independence number",
        reading=f"The same 32 arms, revealing less and less of each other, over {rounds:,} rounds.",
        x="independence number, α",
    )
    return Outcome(claims, data, {"regret": in_time, "regret-independence": in_graph})
