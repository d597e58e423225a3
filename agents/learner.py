"""The base of a compiled learner."""

from typing import Any, Final, Self

import numpy as np

from ..scenarios.compiled import Members, Stream, inline
from ..scenarios.fleet import Fleet
from .seat import Seat


class Learner(Members):
    """The state of one learner, with the compiled methods `choose()` and `learn(feedback)`.

    Annotate its numbers as `float` or `int`, and its arrays as `PerArm`. In a network each driver
    has its own of these. A number that is `Final`, and any other array, is shared by them all.
    """

    fleet: Fleet
    stream: Stream
    rounds: Final[int]

    shows_mix = True
    """Whether any mix of arms that it holds is the one by which it plays."""

    @classmethod
    def of(cls, seat: Seat, **values: Any) -> Self:
        """A seat's learners, whose fields start at these values, at their defaults or at 0."""
        fleet = seat.fleet
        shared: dict[str, Any] = {"fleet": fleet, "stream": fleet.stream, "rounds": fleet.rounds}
        return cls(starts=fleet.starts, sizes=fleet.arms, **shared | values)

    @property
    @inline
    def round(self) -> int:
        """How many rounds are over."""
        return self.fleet.round

    @inline
    def every(self, rounds: int) -> bool:
        """Whether the rounds that are over are a multiple of so many. It is faster than `%`."""
        return bool(np.uint32(self.round) % np.uint32(rounds) == 0)
