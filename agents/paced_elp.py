"""ELP for a purse that must last the whole match."""

import math
from typing import Final

from ..scenarios import DollarAuction
from ..scenarios.auction.account import Account
from ..scenarios.compiled import inline
from ..scenarios.fleet import Feedback
from .base import Name
from .elp import Weights
from .elp_entrant import ELP
from .elp_tuning import AdaptiveWeights
from .seat import Seat

_add_estimates = Weights.add_estimates


class PacedWeights(Weights):
    account: Account
    allowance: Final[float]
    """What the purse can pay in each round, once a twentieth is set aside to learn with."""
    step: Final[float]

    @inline
    def add_estimates(self, feedback: Feedback, baseline: float) -> None:
        _add_estimates(self, feedback, baseline)
        overspent = self.allowance * (self.rounds - self.round) - self.account.purse
        self.account.price = min(max(self.step * overspent, 0.0), 20.0)


class AdaptivePacedWeights(PacedWeights, AdaptiveWeights):
    pass


class PacedELP(ELP):
    """ELP that puts a price on its money, and raises it while it spends ahead of an even pace.

    The price is the Lagrange multiplier of the purse, found by dual ascent. Without a purse it
    stays at 0, and the agent is ELP.
    """

    name: Name = "paced-elp"

    def learners(self, seat: Seat) -> Weights:
        game, rounds = seat.game, seat.fleet.rounds
        if not isinstance(game, DollarAuction) or game.purse is None:
            return super().learners(seat)
        allowance = 0.95 * game.purse / rounds
        pace = {"allowance": allowance, "step": 0.2 / (allowance * math.sqrt(rounds))}
        return self.weights(seat, AdaptivePacedWeights, PacedWeights, account=seat.state, **pace)
