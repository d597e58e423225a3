"""Logit route choice from a smoothed memory of costs.

It is the day-to-day model of Horowitz (1984), and of Cantarella and Cascetta (1995). Where it
settles, it does so at the stochastic user equilibrium.
"""

from typing import Annotated, Final

import pydantic

from ..core.settings import Positive, Real
from ..scenarios.base import InformationRule
from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import accumulate, draw, move_toward, softmax
from ..scenarios.fleet import Feedback
from .base import Chooser, Name
from .learner import Learner
from .seat import Seat


class Memory(Learner):
    rate: Final[float]
    theta: float
    expected: PerArm
    """The loss that it expects of each arm."""
    cumulative: PerArm

    @inline
    def choose(self) -> int:
        softmax(self.cumulative, self.expected, self.theta)
        accumulate(self.cumulative, self.cumulative)
        return draw(self.cumulative, self.stream.uniform())

    @inline
    def learn(self, feedback: Feedback) -> None:
        seen = feedback.observations
        for index in range(feedback.first, feedback.last):
            move_toward(self.expected, seen.arms[index], seen.loss[index], self.rate)


class Logit(Chooser):
    """Takes each route with a chance in proportion to exp(−θ × the cost that it expects there).

    It first expects the costs on empty roads, and moves toward each cost that it sees.
    """

    name: Name = "logit"
    theta: Positive | None = None
    """θ, for each unit of cost. The default is 20 over its routes' mean cost on empty roads."""
    rate: Annotated[Real, pydantic.Field(gt=0, le=1)] = 0.05
    """The weight of the newest cost in its memory."""

    @property
    def side_information(self) -> InformationRule:
        # Feedback by link rests on old trips, so one bad day would shut a route out for good.
        return "direct"

    def learners(self, seat: Seat) -> Memory:
        theta, expected = self.theta or 20 / seat.usual_loss, seat.free_flow
        expected *= 1 - abs(self.spite)
        return Memory.of(seat, rate=self.rate, theta=theta, expected=expected)
