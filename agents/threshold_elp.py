"""ELP on a restricted set of arms."""

from collections.abc import Hashable
from typing import Literal

from ..scenarios.base import Scenario
from .base import Name
from .elp import ELP


class ThresholdELP(ELP):
    """ELP that follows O'Neill up to a threshold, which it learns (the paper's section 5)."""

    name: Name = "threshold-elp"
    arms: Literal["thresholds"] = "thresholds"

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.arms
