"""ELP as an entrant, whose settings choose its tuning and its oracle."""

from typing import Any, Literal

import numpy as np

from ..core.settings import Share
from ..scenarios.base import InformationRule
from .base import Chooser, Name
from .elp import Weights, theory_rate
from .elp_oracle import AdaptiveOracleWeights, OracleWeights
from .elp_tuning import AdaptiveWeights
from .seat import Seat


class ELP(Chooser):
    """Learns which arm pays best, from the arm it played and from those that this reveals.

    The `adaptive` tuning sets its own rate and uses all that an auction reveals. The `paper` tuning
    has the proved regret bound, and learns far more slowly.
    """

    name: Name = "elp"
    tuning: Literal["adaptive", "paper"] = "adaptive"
    oracle: Share = 0.0
    """v: the chance that an oracle reveals each arm, where the opponent chooses arms too."""

    @property
    def side_information(self) -> InformationRule:
        return "trace" if self.tuning == "adaptive" else "prefix"

    @property
    def oracle_chance(self) -> float:
        return self.oracle

    def learners(self, seat: Seat) -> Weights:
        if not seat.fleet.oracle.chance:
            return self.weights(seat, AdaptiveWeights, Weights)
        coverage = float(seat.arms.exploration(self.spite > 0).coverage)
        return self.weights(seat, AdaptiveOracleWeights, OracleWeights, coverage=coverage)

    def weights(
        self, seat: Seat, adaptive: type[Weights], paper: type[Weights], **values: Any
    ) -> Weights:
        """Learners of whichever of two classes has its tuning."""
        graph, arms = seat.exploration(self.spite > 0), seat.fleet.arms
        values["exploration"] = graph.mix
        if self.tuning == "adaptive":
            return adaptive.of(seat, rate=np.log(arms.clip(min=2)), **values)
        independence, coverage = graph.independence, graph.coverage
        if chance := seat.fleet.oracle.chance:
            independence = np.minimum(independence, np.ceil(4 * np.log(arms + 1) / chance))
            coverage += (1 - coverage) * chance
        rate = theory_rate(arms, independence, seat.fleet.rounds).clip(max=0.999 / (2 * arms))
        return paper.of(seat, rate=rate, explore=(rate / coverage).clip(max=0.5), **values)
