"""ELP: exponential weights with side information.

This is Algorithm 1 of Waniek, Tran-Thanh and Michalak, "Repeated Dollar Auctions: A Multi-Armed
Bandit Approach" (2016), with its neighbourhoods turned the right way round. In the paper's symbols,
`weights` is w, `probability` is P, `exploration` is q, EXPLORE is γ and RATE is β.
`choose` draws an arm from P, `learn` estimates the arms that it revealed, and `reweigh` turns the
estimates into the next w and P.

With the paper's tuning the weights move after every round. The adaptive tuning moves them after
every 1% more rounds, and at least every 16, which is several times as fast and learns as well.
"""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..scenarios.base import SideInformation
from ..scenarios.compiled import Floats, Floats2, Record, inline
from ..scenarios.compiled.lanes import part, zeros
from ..scenarios.compiled.vectors import (
    Bits,
    accumulate,
    add_to,
    blend,
    dot,
    draw,
    soften,
    total_of,
)
from ..scenarios.fleet import Feedback, Fleet
from ..scenarios.settings import Share
from .base import Chooser, Name, Seat

RATE, EXPLORE, GAP, CARRIED = range(4)
"""A learner's dials. GAP is the Δ that set its rate. CARRIED is Δ as it stands, less the weights'
expected total loss and plus their mix loss, so that the next Δ needs only the new totals."""


class Weights(Record):
    """The learners of one fleet."""

    fleet: Fleet
    adaptive: bool
    losses: Floats
    """Each arm's estimated total loss: minus the sum of the paper's r̃, if the baseline is 0."""
    weights: Floats
    exploration: Floats
    probability: Floats
    running: Floats
    dials: Floats2
    baseline: Floats
    rewards: Floats

    @inline
    def choose(self, learner: int) -> int:
        played = self.fleet.round
        if played >= self.fleet.due:
            self.reweigh(learner)
            if learner == self.fleet.size - 1:
                self.fleet.due = played + 1 + self.adaptive * min(played // 128, 15)
        return draw(part(self.running, self.fleet.span(learner)), self.fleet.stream.uniform())

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        losses, seen = part(self.losses, self.fleet.span(learner)), feedback.sightings
        for index in range(np.uint32(feedback.first), np.uint32(feedback.last)):
            loss = self.baseline[learner] * seen.share[index] - seen.reward[index]
            add_to(losses, seen.arms[index], self.estimate(learner, loss, seen.witnesses[index]))
        self.rewards[learner] += feedback.reward

    @inline
    def estimate(self, learner: int, loss: float, witnesses: Bits) -> float:
        """Dividing by the chance of seeing a loss makes its estimate unbiased."""
        return loss / self.observation_probability(learner, witnesses)

    @inline
    def observation_probability(self, learner: int, witnesses: Bits) -> float:
        arms, noise = self.fleet.span(learner), self.fleet.noise
        chance = total_of(part(self.probability, arms), witnesses)
        if noise:  # A driver that strays takes any route, as it does when it explores.
            chance += noise * (total_of(part(self.exploration, arms), witnesses) - chance)
        return chance

    @inline
    def reweigh(self, learner: int) -> None:
        """w ∝ exp(−β × loss), and P = (1 − γ) w + γ q."""
        arms, dials = self.fleet.span(learner), self.dials[learner]
        weights, losses = part(self.weights, arms), part(self.losses, arms)
        expected_loss = dot(weights, losses)
        mix_loss = soften(weights, losses, self.fleet.arms[learner], dials[RATE])
        if self.adaptive:
            self.retune(learner, expected_loss, mix_loss)
        probability, explore = part(self.probability, arms), dials[EXPLORE]
        blend(probability, 1 - explore, weights, explore, part(self.exploration, arms))
        accumulate(part(self.running, arms), probability)

    @inline
    def retune(self, learner: int, expected_loss: float, mix_loss: float) -> None:
        """Set the adaptive dials.

        The rate is AdaHedge's, ln K / Δ, where Δ starts at 1 and sums how far the weights' expected
        loss has exceeded their mix loss. The baseline, which cuts variance, is the mean reward.
        """
        arms, dials, played = self.fleet.span(learner), self.dials[learner], self.fleet.round
        weights, losses = part(self.weights, arms), part(self.losses, arms)
        gap = dials[CARRIED] + expected_loss - mix_loss
        if gap > 1.02 * dials[GAP]:  # A smaller change is not worth working the weights out again.
            dials[RATE], dials[GAP] = dials[RATE] * dials[GAP] / gap, gap
            mix_loss = soften(weights, losses, self.fleet.arms[learner], dials[RATE])
        dials[CARRIED] = gap + mix_loss - dot(weights, losses)
        dials[EXPLORE] = min(0.5, 1 / math.sqrt(played + 1))
        self.baseline[learner] = self.rewards[learner] / played if played else 0.5


def weight_fields(
    fleet: Fleet, exploration: Floats, rate: ArrayLike | None = None, explore: ArrayLike = 0.5
) -> dict[str, Any]:
    """The fields of learners with a fixed rate and exploration or, given no rate, adaptive ones."""
    losses, weights, probability, running = zeros(4, fleet.width)
    dials, (baseline, rewards) = np.zeros((fleet.size, 4)), np.zeros((2, fleet.size))
    dials[:, RATE] = np.log(fleet.arms.clip(min=2)) if rate is None else rate
    dials[:, EXPLORE], dials[:, GAP] = explore, 1
    return {
        "fleet": fleet,
        "adaptive": rate is None,
        "losses": losses,
        "weights": weights,
        "exploration": exploration,
        "probability": probability,
        "running": running,
        "dials": dials,
        "baseline": baseline,
        "rewards": rewards,
    }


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
    oracle: Share = 0.0
    """v: the chance that an oracle reveals each arm, where the opponent chooses arms too."""

    @property
    def side_information(self) -> SideInformation:
        return "trace" if self.tuning == "adaptive" else "prefix"

    @property
    def tips(self) -> float:
        return self.oracle

    def learners(self, seat: Seat) -> Record:
        if not seat.fleet.tips.chance:
            return Weights(**self.weight_fields(seat))
        from .oracle import OracleWeights  # It builds on Weights, above.

        coverage = float(seat.arms.exploration(self.spite > 0).coverage)
        return OracleWeights(**self.weight_fields(seat), coverage=coverage)

    def weight_fields(self, seat: Seat) -> dict[str, Any]:
        graph, arms = seat.exploration(self.spite > 0), seat.fleet.arms
        if self.tuning == "adaptive":
            return weight_fields(seat.fleet, graph.mix)
        independence, coverage = graph.independence, graph.coverage
        if chance := seat.fleet.tips.chance:
            independence = np.minimum(independence, np.ceil(4 * np.log(arms + 1) / chance))
            coverage += (1 - coverage) * chance
        rate = theory_rate(arms, independence, seat.fleet.rounds).clip(max=0.999 / (2 * arms))
        return weight_fields(seat.fleet, graph.mix, rate, (rate / coverage).clip(max=0.5))
