"""ELP for a purse that must last the whole match."""

import math

from ..scenarios import DollarAuction
from ..scenarios.compiled import Record, inline
from ..scenarios.fleet import Feedback
from .base import Name, Seat
from .elp import ELP, Weights

_learn = Weights.learn


class PacedWeights(Weights):
    allowance: float
    """What the purse can pay in each round, once a twentieth is set aside to learn with."""
    step: float

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        _learn(self, learner, feedback)
        fleet = self.fleet
        overspent = self.allowance * (fleet.rounds - fleet.round) - fleet.purse
        fleet.price = min(max(self.step * overspent, 0.0), 20.0)


class PacedELP(ELP):
    """ELP that puts a price on its money, and raises it while it spends ahead of an even pace.

    The price is the Lagrange multiplier of the purse, found by dual ascent. Without a purse it
    stays at 0, and the agent is ELP.
    """

    name: Name = "paced-elp"

    def learners(self, seat: Seat) -> Record:
        game = seat.game
        if not isinstance(game, DollarAuction) or game.purse is None:
            return super().learners(seat)
        rounds = seat.fleet.rounds
        allowance = 0.95 * game.purse / rounds
        step = 0.2 / (allowance * math.sqrt(rounds))
        return PacedWeights(**self.weight_fields(seat), allowance=allowance, step=step)
