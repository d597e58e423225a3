"""The logit equilibrium of one auction, from McKelvey and Palfrey, "Quantal Response Equilibria for
Extensive Form Games" (1998).

What a bid is worth does not depend on the bidder's own last bid, which it replaces. So that bears
only on the chance of a pass, and backward induction takes the square of the budget.
"""

import functools
import math
from typing import Annotated, ClassVar, cast

import numpy as np
import pydantic

from ..core.settings import Positive
from ..scenarios.auction.account import Account
from ..scenarios.compiled import Floats, Floats2, Record, Stream, inline
from .base import MetaStrategy, Name, auction_of
from .seat import Seat


@functools.lru_cache(maxsize=4)
def solve(stake: int, budget: int, rate: float) -> tuple[Floats, Floats2, float]:
    """For each bid to beat: ln Σ exp(rate × worth) over the raises, and their running chances.

    The last value is what a starter can expect if it defers.
    """
    bids = np.arange(budget + 1.0)
    urge, running = np.full(budget + 1, -np.inf), np.zeros((budget, budget + 1))
    # Against each bid: what the one who tops it can expect, and what the one who made it then can.
    topping, topped = np.zeros((2, budget + 1))
    for theirs in range(budget - 1, -1, -1):
        above = slice(theirs + 1, None)
        yields = 0.5 - 0.5 * np.tanh((urge[above] + rate * theirs) / 2)
        worth = yields * (stake - bids[above]) + (1 - yields) * topped[above]
        urge[theirs] = np.logaddexp.reduce(rate * worth)
        chances = np.exp(rate * worth - urge[theirs])
        topping[theirs] = chances @ worth
        topped[theirs] = chances @ (yields * -theirs + (1 - yields) * topping[above])
        running[theirs, above] = chances.cumsum()
    return urge, running, topped[0] * (0.5 + 0.5 * math.tanh(urge[0] / 2))


class Responses(Record):
    stream: Stream
    account: Account
    rate: float
    urge: Floats
    running: Floats2
    deferring: float

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        passing = self.deferring if self.account.started and not theirs else -float(mine)
        if self.stream.uniform() * (1 + math.exp(self.urge[theirs] - self.rate * passing)) < 1:
            return theirs
        running, bid = self.running[theirs], theirs + 1
        luck = self.stream.uniform() * running[-1]
        while running[bid] < luck:
            bid += 1
        return bid


class Quantal(MetaStrategy):
    """Prefers better moves without always making them, and expects the same of its opponent."""

    learns: ClassVar[bool] = False
    drives: ClassVar[bool] = False

    name: Name = "quantal"
    precision: Annotated[Positive, pydantic.Field(le=1e6)] = 10.0
    """λ, for each stake: a move's chance is in proportion to exp(λ × its expected profit)."""

    def learners(self, seat: Seat) -> Record:
        game = auction_of(seat.game)
        rate, account = self.precision / game.stake, cast(Account, seat.state)
        urge, running, deferring = solve(game.stake, game.budget, rate)
        return Responses(
            stream=seat.fleet.stream,
            account=account,
            rate=rate,
            urge=urge,
            running=running,
            deferring=deferring,
        )
