"""ELP with the oracle of the paper's section 4."""

import numpy as np

from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import Bits, has
from ..scenarios.fleet import Feedback
from .elp import EXPLORE, Weights

_learn = Weights.learn


class OracleWeights(Weights):
    """The oracle reveals each arm with the chance v, whatever was played.

    An arm that only the oracle revealed has its loss multiplied by trust / v, and one that play
    revealed by (1 − (1 − O) × trust) / O, where O is its observation probability. That is unbiased
    for any trust, and needs O only for the few arms that play revealed. The trust is near 1 when
    the oracle reveals more than exploration is sure to.
    """

    coverage: float

    @inline
    def trust(self, learner: int) -> float:
        chance = self.fleet.tips.chance
        return float(chance / (chance + self.dials[learner, EXPLORE] * self.coverage))

    @inline
    def estimate(self, learner: int, loss: float, witnesses: Bits) -> float:
        chance = self.observation_probability(learner, witnesses)
        return loss * (1 - (1 - chance) * self.trust(learner)) / chance

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        _learn(self, learner, feedback)
        tips, revealed = self.fleet.tips, self.fleet.tips.scratch[0]
        for word in range(len(revealed)):
            revealed[word] = 0
            for index in range(feedback.first, feedback.last):
                revealed[word] |= feedback.sightings.arms[index, word]
        weight = self.trust(learner) / tips.chance
        for tip in range(tips.count):
            arm, loss = tips.arms[tip], self.baseline[learner] - tips.reward[tip]
            self.losses[np.uint32(arm)] += loss * weight * (1 - has(revealed, arm))
