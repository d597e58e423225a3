"""Exact solutions of a single auction."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..compiled import Longs2
from ..compiled.simd import zeros
from ..zero_sum import Minimax, solve_zero_sum
from .game import ArmsLike, DollarAuction, StrategyLike
from .measures.deviations import Replies
from .rules import profit
from .strategies import Strategy
from .trace import Trace


def subgame_perfect(game: DollarAuction) -> Longs2:
    """The answer at every state [x, y], by backward induction. An indifferent player passes."""
    stake, budget = game.stake, game.budget
    # Each step fills one column, so the columns lie together in memory.
    answers = np.zeros((budget, budget), np.int64, order="F")
    # Against each bid: the best raise of those seen, what its maker ends with, and the other.
    best = np.full(budget, budget)
    raiser, other = stake - best, -np.arange(budget)
    for theirs in range(budget - 1, -1, -1):
        mine = np.arange(max(theirs, 1))
        bids = raiser[theirs] > -mine
        answers[: len(mine), theirs] = np.where(bids, best[theirs], theirs)
        mover = np.where(bids, raiser[theirs], -mine)
        bidder = np.where(bids, other[theirs], stake - theirs)
        better = np.flatnonzero(bidder >= raiser[: len(mine)])
        best[better], raiser[better], other[better] = theirs, bidder[better], mover[better]
    return answers


class BestResponse(NamedTuple):
    """The responder is player 0 of the trace."""

    utility: float
    trace: Trace


def best_response(
    game: DollarAuction, opponent: StrategyLike, spite: float = 0.0, starts: bool = True
) -> BestResponse:
    """The best of all ways to bid against a known strategy.

    Ties go to the responder's profit, and then to the opponent's.
    """
    rival: Strategy = game.strategy(opponent)
    budget = game.budget

    def rank(mine: Any, theirs: Any) -> np.ndarray:
        """Utility, then the tie-breaks, as complex numbers, which NumPy compares in that order."""
        own, other = profit(game.stake, mine, theirs), profit(game.stake, theirs, mine)
        tie_break = own * (game.stake + budget) + other
        return np.asarray(np.round((1 - spite) * own - spite * other, 9) + 1j * tie_break)

    # For each last bid of the opponent: my best further bid, and how the auction then ends.
    plan = np.zeros(budget + 1, np.int64)
    outlook = np.full(budget + 1, -np.inf, np.complex128)
    for theirs in range(budget - 1, -1, -1):
        mine = np.arange(theirs + 1, budget + 1)
        answers = rival.answers(theirs, budget + 1)[mine]
        raised = np.maximum(rank(mine, answers), outlook[answers])
        results = np.where(answers == mine, rank(mine, theirs), raised)
        plan[theirs], outlook[theirs] = mine[results.argmax()], results.max()

    def answer(mine: int, theirs: int) -> int:
        return int(plan[theirs]) if outlook[theirs] > rank(mine, theirs) else theirs

    log = [rival(0, 0)]
    if starts:
        deferring = np.maximum(rank(0, log[0]), outlook[log[0]]) if log[0] else rank(0, 0)
        log = [int(plan[0]) if outlook[0] > deferring else 0]
    while log[-1] < budget and (len(log) == 1 or log[-1] > log[-2]):
        player = rival if len(log) % 2 == starts else answer
        log.append(player(log[-2] if len(log) > 1 else 0, log[-1]))
    trace = Trace(game.stake, int(not starts), tuple(log))
    return BestResponse((1 - spite) * trace.profits[0] - spite * trace.profits[1], trace)


def best_reply_value(game: DollarAuction, mix: Mapping[str, float], spite: float = 0.0) -> float:
    """The most that can be expected against a mix of named strategies, with a fair coin.

    The reply may depend on the whole auction so far, so it can beat every strategy of (x, y).
    """
    plays = zeros(2 * len(mix), 1)
    plays[::2, 0] = list(mix.values())
    total = Replies.of(
        game.arm_set(list(mix)).tree, game.stake, game.budget, float(spite), plays
    ).best_totals()
    return float(total[:, 0].mean() / plays.sum())


def malicious_duel(
    game: DollarAuction, rows: ArmsLike = "default", columns: ArmsLike = "default"
) -> Minimax:
    """The equilibrium between a player who wants profit and one who wants only to deny it."""
    return solve_zero_sum(game.profits(rows, columns)[0])
