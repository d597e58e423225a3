"""Regret matching, from Hart and Mas-Colell, "A Simple Adaptive Procedure Leading to Correlated
Equilibrium" (2000), in the form of their Theorem B.

Without full feedback it estimates losses by importance weights, and explores with the chance
½ ∛(K / t).
"""

from typing import Final

from ..scenarios.base import InformationRule
from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import dot, draw
from ..scenarios.fleet import Feedback, even_mix
from .base import Chooser, Name
from .elp import Weights
from .seat import Seat


class MatchedWeights(Weights):
    explores: Final[bool]
    own_loss: float
    """The total loss that its weights could expect."""

    @inline
    def choose(self) -> int:
        regrets = 0.0
        for arm in range(self.arms):
            self.weights[arm] = max(self.own_loss - self.losses[arm], 0.0)
            regrets += self.weights[arm]
        for arm in range(self.arms):
            self.weights[arm] = self.weights[arm] / regrets if regrets else 1 / self.arms
        if self.explores:
            self.explore = min(1.0, 0.5 * (self.arms / (self.round + 1)) ** (1 / 3))
        self.mix_in_exploration()
        return draw(self.cumulative, self.stream.uniform())

    @inline
    def learn(self, feedback: Feedback) -> None:
        before = dot(self.weights, self.losses)
        self.add_estimates(feedback, 1.0)
        self.own_loss += dot(self.weights, self.losses) - before


class RegretMatching(Chooser):
    """Plays each arm in proportion to how much it regrets not having played it throughout."""

    name: Name = "regret-matching"

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> Weights:
        even = even_mix(seat.fleet.arms)
        return MatchedWeights.of(seat, explores=not seat.full_feedback, exploration=even)
