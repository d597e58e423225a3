"""The baseline of route-choice research."""

import numpy as np

from ..scenarios.compiled import Floats, Record, inline
from ..scenarios.compiled.lanes import part, zeros
from ..scenarios.fleet import Feedback, Fleet
from ..scenarios.settings import Share
from .base import Chooser, Name, Seat


class Values(Record):
    fleet: Fleet
    rate_decay: float
    explore_decay: float
    rate: float = 1.0
    explore: float = 1.0
    losses: Floats
    """Minus Q."""

    @inline
    def choose(self, learner: int) -> int:
        start, count = self.fleet.starts[learner], self.fleet.arms[learner]
        if self.fleet.stream.uniform() < self.explore:
            return self.fleet.stream.below(count)
        losses, best, least = part(self.losses, (start, start + count)), 0, np.inf
        for arm in range(len(losses)):
            best = arm if losses[arm] < least else best
            least = min(least, losses[arm])
        return best

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        taken = np.uint64(self.fleet.starts[learner] + feedback.arm)
        self.losses[taken] += self.rate * (feedback.loss - self.losses[taken])
        if learner == self.fleet.size - 1:
            self.rate *= self.rate_decay
            self.explore *= self.explore_decay


class QLearning(Chooser):
    """Stateless, ε-greedy Q-learning, whose learning rate and ε both start at 1 and decay.

    By default ε falls to 1% in the first third of the match, and the rate to 1% over all of it.
    It learns only from the arm that it played: told more, greedy drivers all stampede together.
    """

    name: Name = "q-learning"
    rate_decay: Share | None = None
    explore_decay: Share | None = None
    """What each round multiplies the learning rate by, and ε."""

    def learners(self, seat: Seat) -> Values:
        decay = 0.01 ** (1 / seat.fleet.rounds)
        return Values(
            fleet=seat.fleet,
            rate_decay=decay if self.rate_decay is None else self.rate_decay,
            explore_decay=decay**3 if self.explore_decay is None else self.explore_decay,
            losses=zeros(seat.fleet.width),
        )
