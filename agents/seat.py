"""An entrant's place in one match."""

import dataclasses

from ..scenarios.base import Arms, Exploration, Scenario, blind
from ..scenarios.compiled import Shorts2
from ..scenarios.fleet import Fleet, SeatState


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

    def exploration(self, spiteful: bool) -> Exploration:
        """How to explore the seat's arms, given what the game reveals."""
        return self.arms.exploration(spiteful) if self.sees_other_arms else blind(self.arms.counts)
