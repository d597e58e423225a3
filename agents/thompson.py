"""Thompson sampling with Gaussian priors: Algorithm 2 of Agrawal and Goyal, "Further Optimal Regret
Bounds for Thompson Sampling" (2013), with rewards measured from ½."""

import math
from typing import Final

from ..core.settings import Positive
from ..scenarios.base import InformationRule
from ..scenarios.compiled import inline
from .base import Chooser, Name
from .seat import Seat
from .ucb1 import Means


class Posteriors(Means):
    spread: Final[float]

    @inline
    def choose(self) -> int:
        best, highest = 0, -math.inf
        for arm in range(self.arms):
            count = self.counts[arm] + 1
            luck = self.spread * math.sqrt(count) * self.stream.normal()
            sample = (self.rewards[arm] + 0.5 + luck) / count
            best = arm if sample > highest else best
            highest = max(sample, highest)
        return best


class Thompson(Chooser):
    """Draws a mean reward for each arm from what it believes, and plays the highest."""

    name: Name = "thompson"
    spread: Positive = 0.5
    """The standard deviation that it assumes of a reward. None in [0, 1] has more than ½."""

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> Means:
        return Posteriors.of(seat, spread=self.spread)
