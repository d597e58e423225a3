"""ELP on a restricted set of arms."""

from collections.abc import Hashable
from typing import Annotated, ClassVar, Literal

import pydantic

from ..core.settings import Real
from ..scenarios import Congestion, Scenario
from ..scenarios.congestion.arms import Detour
from .base import Name
from .elp_entrant import ELP


class ThresholdELP(ELP):
    """ELP that follows O'Neill up to a threshold, which it learns (the paper's section 5).

    In a network it is ELP on the routes that are no great detour at the equilibrium's loads.
    """

    is_told_equilibrium: ClassVar[bool] = True

    name: Name = "threshold-elp"
    arms: Literal["thresholds"] = "thresholds"
    detour: Annotated[Real, pydantic.Field(ge=0)] = 0.25
    """In a network, it keeps the routes that cost at most 1 + this times the cheapest."""

    def arm_choice(self, game: Scenario) -> Hashable:
        return Detour(self.detour) if isinstance(game, Congestion) else self.arms
