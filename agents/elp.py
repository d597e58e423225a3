"""ELP: exponential weights with side information.

`Weights` is Algorithm 1 of Waniek, Tran-Thanh and Michalak, "Repeated Dollar Auctions: A
Multi-Armed Bandit Approach" (2016), with its neighbourhoods turned the right way round. The weights
are kept as total losses, w = exp(−β × loss), which can't overflow.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import Bits, accumulate, add_to, blend, draw, softmax, total_of
from ..scenarios.fleet import Feedback
from .learner import Learner


class Weights(Learner):
    rate: float
    """β."""
    explore: float
    """γ."""
    exploration: PerArm
    """q, the mix that makes the least chance of an arm being revealed greatest."""
    losses: PerArm
    """Each arm's estimated total loss: minus the sum of the paper's r̃, if the baseline is 0."""
    weights: PerArm
    """w, scaled to sum to 1."""
    probability: PerArm
    """P."""
    cumulative: PerArm

    @inline
    def choose(self) -> int:
        softmax(self.weights, self.losses, self.rate)
        self.mix_in_exploration()
        return draw(self.cumulative, self.stream.uniform())

    @inline
    def mix_in_exploration(self) -> None:
        """P = (1 − γ) w + γ q."""
        blend(self.probability, 1 - self.explore, self.weights, self.explore, self.exploration)
        accumulate(self.cumulative, self.probability)

    @inline
    def learn(self, feedback: Feedback) -> None:
        self.add_estimates(feedback, 0.0)

    @inline
    def add_estimates(self, feedback: Feedback, baseline: float) -> None:
        """r̃ for each arm that the round revealed. Any other arm's is 0."""
        seen = feedback.observations
        for index in range(feedback.first, feedback.last):
            loss = baseline * seen.share[index] - seen.reward[index]
            add_to(self.losses, seen.arms[index], self.estimate(loss, seen.revealed_by[index]))

    @inline
    def estimate(self, loss: float, revealed_by: Bits) -> float:
        """Dividing by the chance of seeing a loss makes its estimate unbiased."""
        return loss / self.observation_probability(revealed_by)

    @inline
    def observation_probability(self, revealed_by: Bits) -> float:
        """The sum of P over the arms that reveal an arm."""
        chance, noise = total_of(self.probability, revealed_by), self.fleet.noise
        if noise:  # A driver that strays takes any route, as it does when it explores.
            chance += noise * (total_of(self.exploration, revealed_by) - chance)
        return chance


def theory_rate(arms: ArrayLike, independence: ArrayLike, rounds: int) -> Any:
    """Corollary 3's β. It depends on ε, the least positive γq, which is β again."""
    count, alpha = np.asarray(arms), np.asarray(independence)
    rate = 1 / (2 * count)
    for _ in range(12):
        logarithm = np.log(6 * count / (alpha * rate))
        # With one arm there is nothing to learn, and any rate will do.
        rate = np.sqrt(np.log(count.clip(min=2)) / (9 * rounds * alpha * logarithm))
    return rate


def regret_bound(arms: int, independence: int, rounds: int) -> float:
    """Corollary 3's bound on the total regret, in rewards scaled to [0, 1]."""
    return float(2 * math.log(arms) / theory_rate(arms, independence, rounds))
