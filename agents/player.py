"""The Mesa agent that sits in a seat."""

import mesa

from .base import MetaStrategy, Seat
from .faults import Fault, FaultError


class Player(mesa.Agent):  # type: ignore[misc]
    """One seat of a match, wrapping the meta-strategy that plays it.

    Attributes:
        meta_strategy: The entrant, with its settings.
        learners: The meta-strategy's live state, such as ELP's weights.
        fleet: The seat's learners as the game sees them, with the arms that they last chose.
    """

    def __init__(self, model: mesa.Model, meta_strategy: MetaStrategy, seat: Seat) -> None:
        super().__init__(model)
        self.meta_strategy = meta_strategy
        self.name = meta_strategy.name
        self.position = seat.position
        self.arms = seat.arms
        self.fleet = seat.fleet
        self.hooks = meta_strategy.connect(seat)
        self.learners = self.hooks.state

    def __repr__(self) -> str:
        return f"<Player {self.name}>"

    @property
    def payoff(self) -> float:
        """Its mean payoff per round so far."""
        return float(self.model.payoffs()[self.position])

    def failure(self) -> BaseException:
        """Why the game's last call to this agent failed."""
        if error := getattr(self.learners, "error", None):
            return error  # type: ignore[no-any-return]
        message = f"in round {self.fleet.round + 1}, its compiled code raised or moved illegally"
        if self.meta_strategy.is_built_in:
            return RuntimeError(f"{self.name}: {message}")
        return FaultError(Fault(self.name, "illegal", message))
