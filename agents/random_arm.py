"""The baseline that does not learn."""

from ..scenarios.compiled import Record, inline
from ..scenarios.fleet import Fleet
from .base import Chooser, Name, Seat


class Dice(Record):
    fleet: Fleet

    @inline
    def choose(self, learner: int) -> int:
        return self.fleet.stream.below(self.fleet.arms[learner])


class Random(Chooser):
    """Plays each of its arms with the same chance."""

    name: Name = "random"

    def learners(self, seat: Seat) -> Dice:
        return Dice(fleet=seat.fleet)
