"""Exp3 with implicit exploration, from Neu, "Explore No More" (2015), tuned as in its Theorem 1."""

import numpy as np

from ..scenarios.base import InformationRule
from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import Bits
from ..scenarios.fleet import even_mix
from .base import Chooser, Name
from .hedge import LossWeights
from .seat import Seat


class ImplicitWeights(LossWeights):
    @inline
    def estimate(self, loss: float, revealed_by: Bits) -> float:
        """Adding γ = η / 2 to the chance bounds every estimate."""
        return loss / (self.observation_probability(revealed_by) + self.rate / 2)


class Exp3IX(Chooser):
    """Exponential weights that underrate the losses of rare arms, and so need not explore."""

    name: Name = "exp3-ix"

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> LossWeights:
        arms = seat.fleet.arms.clip(min=2)
        unseen = 1.0 if seat.full_feedback else arms.astype(np.float64)
        rate = np.sqrt(2 * np.log(arms) / (unseen * seat.fleet.rounds))
        return ImplicitWeights.of(seat, rate=rate, exploration=even_mix(seat.fleet.arms))
