"""Hedge, from Freund and Schapire, "A Decision-Theoretic Generalization of On-Line Learning and an
Application to Boosting" (1997).

The optimistic form is that of Rakhlin and Sridharan (2013). Without full feedback, it divides each
loss that it sees by the chance of seeing it.
"""

from typing import Annotated, Any, Final

import numpy as np
import pydantic

from ..core.settings import Positive
from ..scenarios.base import InformationRule
from ..scenarios.compiled import PerArm, inline
from ..scenarios.compiled.vectors import blend, draw, softmax
from ..scenarios.fleet import Feedback, even_mix
from .base import Chooser, Name
from .elp import Weights
from .seat import Seat

_FASTEST = 1e12


class LossWeights(Weights):
    """Weights that count losses, 1 − reward, so that no estimate can make an arm seem too good."""

    @inline
    def learn(self, feedback: Feedback) -> None:
        self.add_estimates(feedback, 1.0)


class HedgeWeights(LossWeights):
    optimism: Final[float]
    earlier: PerArm
    """The total losses before the last round."""

    @inline
    def choose(self) -> int:
        blend(self.earlier, 1 + self.optimism, self.losses, -self.optimism, self.earlier)
        softmax(self.weights, self.earlier, self.rate)
        blend(self.earlier, 1.0, self.losses, 0.0, self.losses)
        self.mix_in_exploration()
        return draw(self.cumulative, self.stream.uniform())


def _finite(rate: Any) -> Any:
    return min(rate, _FASTEST) if isinstance(rate, float) else rate


class Hedge(Chooser):
    """Weighs each arm by exp(−η × its total loss). With `rate = inf` that is fictitious play."""

    name: Name = "hedge"
    rate: Annotated[Positive | None, pydantic.BeforeValidator(_finite)] = None
    """η. The default is √(8 ln K / T) with full feedback, and √(2 ln K / (K T)) without."""
    optimistic: bool = False
    """Whether it counts the last round twice, expecting the next to be like it."""

    @property
    def side_information(self) -> InformationRule:
        return "direct"

    def learners(self, seat: Seat) -> Weights:
        arms = seat.fleet.arms.clip(min=2)
        squared = (8 if seat.full_feedback else 2 / arms) * np.log(arms) / seat.fleet.rounds
        return HedgeWeights.of(
            seat,
            rate=self.rate or np.sqrt(squared),
            optimism=float(self.optimistic),
            exploration=even_mix(seat.fleet.arms),
        )
