"""Tsallis-INF, from Zimmert and Seldin, "Tsallis-INF: An Optimal Algorithm for Stochastic and
Adversarial Bandits" (2021), with α = ½ and importance-weighted losses."""

import math

from ..scenarios.base import InformationRule
from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import argmin, draw
from ..scenarios.fleet import even_mix
from .base import Chooser, Name
from .hedge import LossWeights
from .seat import Seat


class TsallisWeights(LossWeights):
    """With η = 2 / √t, an arm's weight is t / (L − x)², where L is its total loss."""

    level: float
    """x, which Newton's method moves until the weights sum to 1."""

    @inline
    def choose(self) -> int:
        root = math.sqrt(self.round + 1)
        highest = self.losses[argmin(self.losses)] - root
        for _ in range(100):
            self.level = min(self.level, highest)
            total = slope = 0.0
            for arm in range(self.arms):
                ratio = root / (self.losses[arm] - self.level)
                self.weights[arm] = ratio * ratio
                total, slope = total + ratio * ratio, slope + ratio * ratio * ratio
            self.level -= (total - 1) * root / (2 * slope)
            if abs(total - 1) < 1e-6:
                break
        self.mix_in_exploration()
        return draw(self.cumulative, self.stream.uniform())


class TsallisINF(Chooser):
    """Mirror descent that is near the best against both chance and an adversary, with no tuning."""

    name: Name = "tsallis-inf"

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> LossWeights:
        return TsallisWeights.of(seat, exploration=even_mix(seat.fleet.arms))
