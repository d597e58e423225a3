"""The rational player of the one-shot game."""

from collections.abc import Hashable
from typing import ClassVar

from ..scenarios.base import Scenario
from ..scenarios.compiled import Record
from .base import MetaStrategy, Name, Seat
from .fixed import Unchanging


class ONeill(MetaStrategy):
    """Plays the equilibrium of a single auction (O'Neill, 1986), and never learns.

    It opens with the one bid that no rational opponent tops, and defends it up to the budget.
    """

    learns: ClassVar[bool] = False

    name: Name = "oneill"

    def arm_choice(self, game: Scenario) -> Hashable:
        return ("oneill",)

    def learners(self, seat: Seat) -> Record:
        return Unchanging()
