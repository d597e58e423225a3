"""ELP: exponential weights with side information.

This is Algorithm 1 of Waniek, Tran-Thanh and Michalak, "Repeated Dollar Auctions: A Multi-Armed
Bandit Approach" (2016), with its neighbourhoods turned the right way round. In the paper's symbols,
`weights` is w, `probability` is P, `exploration` is q, `explore` is γ and `rate` is β.
"""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..scenarios.base import Exploration, SideInformation
from ..scenarios.compiled import Floats, Floats2, Record, inline
from ..scenarios.compiled.lanes import part, zeros
from ..scenarios.compiled.vectors import add_to, blend, draw, scale, total, total_of
from ..scenarios.fleet import Feedback, Fleet
from .base import Chooser, Name, Seat

RATE, EXPLORE, BASELINE, WEIGHT, DUE, GAP = range(6)
"""Each learner's dials. WEIGHT is the sum of its weights, and DUE the round of its next retuning.
GAP is Δ plus the mix loss at the last retuning, which the next one takes off again."""


class Weights(Record):
    """The learners of one fleet."""

    fleet: Fleet
    adaptive: bool
    weights: Floats
    losses: Floats
    """Each arm's estimated total loss, so that its weight is exp(−rate × loss)."""
    probability: Floats
    exploration: Floats
    dials: Floats2

    @inline
    def choose(self, learner: int) -> int:
        dials, arms = self.dials[learner], self.fleet.span(learner)
        if self.fleet.round >= dials[DUE] or not 1 / 8 < dials[WEIGHT] < 8:
            self.retune(learner)
        weights, probability = part(self.weights, arms), part(self.probability, arms)
        exploit = (1 - dials[EXPLORE]) / dials[WEIGHT]
        blend(probability, exploit, weights, dials[EXPLORE], part(self.exploration, arms))
        return draw(probability, self.fleet.stream.uniform())

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        dials, arms, seen = self.dials[learner], self.fleet.span(learner), feedback.sightings
        weights, probability = part(self.weights, arms), part(self.probability, arms)
        expected_loss = 0.0
        for index in range(np.uint32(feedback.first), np.uint32(feedback.last)):
            revealed = seen.arms[index]
            observation_probability = total_of(probability, seen.witnesses[index])
            loss = (dials[BASELINE] - seen.reward[index]) / observation_probability
            expected_loss += loss * total_of(weights, revealed)
            add_to(part(self.losses, arms), revealed, loss)
            scale(weights, revealed, math.exp(-dials[RATE] * loss))
        if self.adaptive:
            dials[GAP] += expected_loss / dials[WEIGHT]
            dials[BASELINE] += (feedback.reward - dials[BASELINE]) / self.fleet.round
        dials[WEIGHT] = total(weights)

    @inline
    def retune(self, learner: int) -> None:
        """Rebuild the weights from the losses and, if adaptive, set the rate and the exploration.

        The adaptive rate is AdaHedge's, ln K / Δ, where Δ sums the gaps between the expected loss
        and the mix loss. While the rate stands still the mix losses telescope, so it is enough to
        take them here, which spares every other round an exponential for each arm.
        """
        dials, played, count = self.dials[learner], self.fleet.round, self.fleet.arms[learner]
        if self.adaptive and count > 1:
            gap = max(dials[GAP] - self.reweigh(learner), math.log(count) / dials[RATE])
            dials[RATE] = math.log(count) / gap
            dials[EXPLORE] = min(0.5, 1 / math.sqrt(played + 1))
            dials[GAP] = gap + self.reweigh(learner)
        else:
            self.reweigh(learner)
        dials[WEIGHT] = 1
        dials[DUE] = played + min(1 + played // 8, 128)

    @inline
    def reweigh(self, learner: int) -> float:
        """Set the weights to sum to 1, with the least loss as 0. Returns the mix loss."""
        start, rate = self.fleet.starts[learner], self.dials[learner, RATE]
        arms = start, start + self.fleet.arms[learner]
        weights, losses = part(self.weights, arms), part(self.losses, arms)
        least, weight = np.inf, 0.0
        for loss in losses:
            least = min(least, loss)
        for arm in range(len(weights)):
            losses[arm] -= least
            # A weight this small can't be drawn, and the next retuning restores it if it recovers.
            weights[arm] = math.exp(-rate * losses[arm]) if rate * losses[arm] < 50 else 1e-22
            weight += weights[arm]
        for arm in range(len(weights)):
            weights[arm] /= weight
        return float(least - math.log(weight) / rate)


def exponential_weights(
    fleet: Fleet,
    exploration: Floats,
    rate: Floats | float | None = None,
    explore: Floats | float = 0.5,
) -> Weights:
    """Learners with a fixed rate and exploration or, given no rate, adaptive ones."""
    dials = zeros(fleet.size, 6)
    dials[:, EXPLORE] = explore
    if rate is None:
        # Δ starts at 1, and so does minus the mix loss of equal weights, which leaves GAP at 0.
        dials[:, RATE], dials[:, BASELINE] = np.log(fleet.arms), 0.5
    else:
        dials[:, RATE] = rate
    weights, losses, probability = zeros(3, fleet.width)
    return Weights(
        fleet=fleet,
        adaptive=rate is None,
        weights=weights,
        losses=losses,
        probability=probability,
        exploration=exploration,
        dials=dials,
    )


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


class ELP(Chooser):
    """Learns which arm pays best, from the arm it played and from those that this reveals.

    The `adaptive` tuning sets its own rate and uses all that an auction reveals. The `paper` tuning
    has the proved regret bound, and learns far more slowly.
    """

    name: Name = "elp"
    tuning: Literal["adaptive", "paper"] = "adaptive"

    @property
    def side_information(self) -> SideInformation:
        return "trace" if self.tuning == "adaptive" else "prefix"

    def learners(self, seat: Seat) -> Weights:
        graph: Exploration = seat.arms.exploration(self.spite > 0)
        if self.tuning == "adaptive":
            return exponential_weights(seat.fleet, graph.mix)
        arms = seat.fleet.arms
        rate = theory_rate(arms, graph.independence, seat.fleet.rounds).clip(max=0.999 / (2 * arms))
        return exponential_weights(
            seat.fleet, graph.mix, rate, (rate / graph.coverage).clip(max=0.5)
        )
