"""Outbid's own tuning of ELP, which needs neither the match's length nor its feedback graph.

The rate is AdaHedge's, ln K / Δ, where Δ starts at 1 and sums how far the weights' expected loss
has exceeded their mix loss. Losses are measured from the mean reward, which cuts their variance.
The weights move after every 1% more rounds, and at least every 16, which is several times as fast
as moving them in every round, and learns as well.
"""

import math

from ..scenarios.compiled import inline
from ..scenarios.compiled.vectors import dot, draw, softmax
from ..scenarios.fleet import Feedback
from .elp import Weights


class AdaptiveWeights(Weights):
    gap: float = 1.0
    """The Δ that set the rate."""
    carried: float
    """Δ as it stands, less the weights' expected total loss and plus their mix loss, so that the
    next Δ needs only the new totals."""
    baseline: float
    rewards: float
    next_update: int

    @inline
    def choose(self) -> int:
        if self.round >= self.next_update:
            self.retune()
            self.mix_in_exploration()
            self.next_update = self.fleet.due = self.round + 1 + min(self.round // 128, 15)
        return draw(self.cumulative, self.stream.uniform())

    @inline
    def learn(self, feedback: Feedback) -> None:
        self.add_estimates(feedback, self.baseline)
        self.rewards += feedback.reward

    @inline
    def retune(self) -> None:
        expected_loss = dot(self.weights, self.losses)
        mix_loss = softmax(self.weights, self.losses, self.rate)
        gap = self.carried + expected_loss - mix_loss
        if gap > 1.02 * self.gap:  # A smaller change is not worth working the weights out again.
            self.rate, self.gap = self.rate * self.gap / gap, gap
            mix_loss = softmax(self.weights, self.losses, self.rate)
        self.carried = gap + mix_loss - dot(self.weights, self.losses)
        self.explore = min(0.5, 1 / math.sqrt(self.round + 1))
        self.baseline = self.rewards / self.round if self.round else 0.5
