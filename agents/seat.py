"""An entrant's place in one match."""

import dataclasses

import numpy as np

from ..scenarios.base import Arms, Exploration, Scenario, blind
from ..scenarios.compiled import Floats, Shorts2
from ..scenarios.compiled.simd import padded, zeros
from ..scenarios.congestion.arms import RouteArms
from ..scenarios.fleet import Fleet, SeatState
from .match_link import NO_LINK, Link


@dataclasses.dataclass(frozen=True)
class Seat:
    game: Scenario
    arms: Arms
    fleet: Fleet
    seed: int
    position: int
    state: SeatState
    """What this game keeps for a seat beyond its fleet, such as an auction's account."""
    last_bids: Shorts2 | None = None
    """In an auction with a plug-in: each round's starter and last bids, as the game fills it in."""
    sees_other_arms: bool = True
    """False where the game's rules leave a learner only the result of the arm that it played."""
    full_feedback: bool = False
    """Whether it is told the result of every arm."""
    link: Link = NO_LINK

    @property
    def free_flow(self) -> Floats:
        """A new PerArm array: each route's cost on empty roads or, outside a network, zeros."""
        costs, arms = zeros(self.fleet.width), self.arms
        if isinstance(arms, RouteArms):
            rows = np.zeros((len(arms.sizes), padded(len(arms.names))))
            rows[:, : len(arms.names)] = np.nan_to_num(arms.free_flow, posinf=0)
            kept = np.arange(rows.shape[1]) < padded(arms.sizes)[:, None]
            costs[:] = rows[arms.pair][kept[arms.pair]]
        return costs

    @property
    def usual_loss(self) -> Floats | float:
        """The scale of each learner's losses: its routes' mean cost on empty roads, or else 1."""
        arms = self.arms
        return arms.solved.reward_scales[arms.pair] if isinstance(arms, RouteArms) else 1.0

    def exploration(self, spiteful: bool) -> Exploration:
        """How to explore the seat's arms, given what the game reveals."""
        if self.full_feedback:
            return blind(self.arms.counts)._replace(coverage=1.0, independence=1)
        return self.arms.exploration(spiteful) if self.sees_other_arms else blind(self.arms.counts)
