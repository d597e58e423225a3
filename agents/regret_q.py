"""Q-learning that minimises regret.

From Ramos, da Silva and Bazzan, "Learning to Minimise Regret in Route Choice" (2017). A driver
takes each route to cost what it did on its last trip there, and at first what it costs when empty.
"""

from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import argmin, blend
from ..scenarios.fleet import Feedback
from .base import Name
from .q_learning import QLearning, Values
from .seat import Seat


class Regrets(Values):
    """Its `losses` are the paper's Q: each route's smoothed regret."""

    latest: PerArm
    """Each route's loss when it was last taken."""
    totals: PerArm
    """The sum of `latest` over the rounds."""

    @inline
    def learn(self, feedback: Feedback) -> None:
        self.latest[feedback.arm] = feedback.loss
        blend(self.totals, 1.0, self.totals, 1.0, self.latest)
        regret = (self.totals[feedback.arm] - self.totals[argmin(self.totals)]) / self.round
        self.update(feedback.arm, regret)


class RegretQ(QLearning):
    """Q-learning on how much more a route has cost than the best, by the driver's own estimates."""

    name: Name = "regret-q"

    def learners(self, seat: Seat) -> Regrets:
        latest = seat.free_flow
        latest *= 1 - abs(self.spite)
        return Regrets.of(seat, latest=latest, **self.decays(seat))
