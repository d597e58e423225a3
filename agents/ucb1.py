"""UCB1, from Auer, Cesa-Bianchi and Fischer, "Finite-time Analysis of the Multiarmed Bandit
Problem" (2002)."""

import math
from typing import Final

from ..core.settings import Positive
from ..scenarios.base import InformationRule
from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import add_to
from ..scenarios.fleet import Feedback
from .base import Chooser, Name
from .learner import Learner
from .seat import Seat


class Means(Learner):
    rewards: PerArm
    counts: PerArm
    """The sum and the number of the rewards that it has seen of each arm."""

    @inline
    def learn(self, feedback: Feedback) -> None:
        seen = feedback.observations
        for index in range(feedback.first, feedback.last):
            add_to(self.rewards, seen.arms[index], seen.reward[index])
            add_to(self.counts, seen.arms[index], 1.0)


class Bounds(Means):
    exploration: Final[float]

    @inline
    def choose(self) -> int:
        width = self.exploration * math.log(max(self.round, 1))
        best, highest = 0, -math.inf
        for arm in range(self.arms):
            if self.counts[arm] > 0:
                bound = (self.rewards[arm] + math.sqrt(width * self.counts[arm])) / self.counts[arm]
            else:  # New arms come in a random order, or all drivers would try the same one.
                bound = 1e9 + self.stream.uniform()
            best = arm if bound > highest else best
            highest = max(bound, highest)
        return best


class UCB1(Chooser):
    """Plays the arm whose mean reward may be highest, given how seldom it has seen it."""

    name: Name = "ucb1"
    exploration: Positive = 2.0
    """c in the bound: mean + √(c ln t / n)."""

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> Means:
        return Bounds.of(seat, exploration=self.exploration)
