"""ELP with the oracle of the paper's section 4."""

from typing import Final

from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import Bits, has
from ..scenarios.fleet import Feedback
from .elp import Weights
from .elp_tuning import AdaptiveWeights

_add_played = Weights.add_estimates


class OracleWeights(Weights):
    """The oracle reveals each arm with the chance v, whatever was played.

    An arm that only the oracle revealed has its loss multiplied by trust / v, and one that play
    revealed by (1 − (1 − O) × trust) / O, where O is its observation probability. That is unbiased
    for any trust, and needs O only for the few arms that play revealed. The trust is near 1 when
    the oracle reveals more than exploration is sure to.
    """

    coverage: Final[float]

    @inline
    def trust(self) -> float:
        chance = self.fleet.oracle.chance
        return chance / (chance + self.explore * self.coverage)

    @inline
    def estimate(self, loss: float, revealed_by: Bits) -> float:
        chance = self.observation_probability(revealed_by)
        return loss * (1 - (1 - chance) * self.trust()) / chance

    @inline
    def add_estimates(self, feedback: Feedback, baseline: float) -> None:
        _add_played(self, feedback, baseline)
        oracle, revealed = self.fleet.oracle, self.fleet.oracle.scratch[0]
        for word in range(len(revealed)):
            revealed[word] = 0
            for index in range(feedback.first, feedback.last):
                revealed[word] |= feedback.observations.arms[index, word]
        weight = self.trust() / oracle.chance
        for index in range(oracle.count):
            arm, loss = oracle.arms[index], baseline - oracle.reward[index]
            self.losses[arm] += loss * weight * (1 - has(revealed, arm))


class AdaptiveOracleWeights(OracleWeights, AdaptiveWeights):
    pass
