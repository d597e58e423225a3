"""The rational player of the one-shot game."""

from collections.abc import Hashable
from typing import ClassVar

import numpy as np

from ..scenarios import Congestion, Scenario
from ..scenarios.compiled import Record
from ..scenarios.congestion.arms import RouteArms
from .base import MetaStrategy, Name
from .fixed import Unchanging
from .seat import Seat


class ONeill(MetaStrategy):
    """Plays the equilibrium of a single auction (O'Neill, 1986), and never learns.

    It opens with the one bid that no rational opponent tops, and defends it up to the budget. In a
    network each driver takes its route from the solved equilibrium.
    """

    learns: ClassVar[bool] = False
    is_told_equilibrium: ClassVar[bool] = True

    name: Name = "oneill"

    def arm_choice(self, game: Scenario) -> Hashable:
        return "default" if isinstance(game, Congestion) else ("oneill",)

    def learners(self, seat: Seat) -> Record:
        if isinstance(seat.arms, RouteArms):
            seat.fleet.chosen[:] = seat.arms.at_equilibrium(np.random.default_rng(seat.seed))
        return Unchanging()
