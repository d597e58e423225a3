"""The bandit baseline."""

import math

import numpy as np

from ..scenarios.fleet import even_mix
from .base import Chooser, Name
from .elp import Weights
from .seat import Seat


class Exp3(Chooser):
    """Exponential weights with no side information (Auer, Cesa-Bianchi, Freund and Schapire, 2002).

    It is tuned to the length of the match, as in their Corollary 3.2.
    """

    name: Name = "exp3"

    def learners(self, seat: Seat) -> Weights:
        fleet = seat.fleet
        arms = fleet.arms.astype(np.float64)
        explore = np.sqrt(arms * np.log(arms) / ((math.e - 1) * fleet.rounds)).clip(max=1)
        return Weights.of(
            seat, exploration=even_mix(fleet.arms), rate=explore / arms, explore=explore
        )
