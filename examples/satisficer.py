"""A compiled meta-strategy for both games. numba builds it into the match's own loop."""

import numpy as np

from outbid.agents import Chooser, Seat
from outbid.scenarios.compiled import Floats, Ints, Record, inline
from outbid.scenarios.fleet import Feedback, Fleet


class Habits(Record):
    """One match's state, with an entry for each learner. Its methods may not allocate."""

    fleet: Fleet
    rate: float
    arm: Ints
    aspiration: Floats

    @inline
    def choose(self, learner: int) -> int:
        return self.arm[learner]

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        shortfall = self.aspiration[learner] - feedback.reward
        self.aspiration[learner] -= self.rate * shortfall
        if self.fleet.stream.uniform() < shortfall:
            self.arm[learner] = self.fleet.stream.below(self.fleet.arms[learner])


class Satisficer(Chooser):
    """Drops an arm the more readily, the further it falls short of what it has come to expect."""

    name: str = "satisficer"
    rate: float = 0.01

    def learners(self, seat: Seat) -> Habits:
        size = seat.fleet.size
        return Habits(
            fleet=seat.fleet, rate=self.rate, arm=np.zeros(size, np.int32), aspiration=np.ones(size)
        )
