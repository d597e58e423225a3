"""The baseline that does not learn."""

from ..scenarios.compiled import inline
from .base import Chooser, Name
from .learner import Learner
from .seat import Seat


class RandomState(Learner):
    @inline
    def choose(self) -> int:
        return self.stream.below(self.arms)


class Random(Chooser):
    """Plays each of its arms with the same chance."""

    name: Name = "random"

    def learners(self, seat: Seat) -> RandomState:
        seat.fleet.due = seat.fleet.rounds  # It never needs to hear anything.
        return RandomState.of(seat)
