"""The baseline of route-choice research."""

from typing import Final

from ..core.settings import Share
from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import argmin
from ..scenarios.fleet import Feedback
from .base import Chooser, Name
from .learner import Learner
from .seat import Seat


class Values(Learner):
    rate_decay: Final[float]
    explore_decay: Final[float]
    rate: float = 1.0
    explore: float = 1.0
    losses: PerArm
    """Minus Q."""

    @inline
    def choose(self) -> int:
        if self.stream.uniform() < self.explore:
            return self.stream.below(self.arms)
        return argmin(self.losses)

    @inline
    def learn(self, feedback: Feedback) -> None:
        self.update(feedback.arm, feedback.loss)

    @inline
    def update(self, arm: int, loss: float) -> None:
        self.losses[arm] += self.rate * (loss - self.losses[arm])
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
        return Values.of(seat, **self.decays(seat))

    def decays(self, seat: Seat) -> dict[str, float]:
        decay = 0.01 ** (1 / seat.fleet.rounds)
        return {
            "rate_decay": decay if self.rate_decay is None else self.rate_decay,
            "explore_decay": decay**3 if self.explore_decay is None else self.explore_decay,
        }
