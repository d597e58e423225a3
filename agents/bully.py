"""A bidder that commits to a threat: the Bully of Littman and Stone, "Leading Best-Response
Strategies in Repeated Games" (2001)."""

from collections.abc import Hashable
from typing import Annotated, ClassVar

import pydantic

from ..core.settings import Positive, Whole
from ..scenarios import Scenario
from ..scenarios.compiled import Record
from .base import MetaStrategy, Name, auction_of
from .fixed import Unchanging
from .seat import Seat


class Bully(MetaStrategy):
    """Opens with 1 and tops every bid, whatever that costs, until learners stay out."""

    learns: ClassVar[bool] = False
    drives: ClassVar[bool] = False

    name: Name = "bully"
    limit: Annotated[Positive, pydantic.Field(le=5_000)] | None = None
    """Its highest bid, in stakes. The default is the budget."""
    step: Annotated[Whole, pydantic.Field(ge=1, le=5_000)] = 1
    """How far it tops a bid."""

    def arm_choice(self, game: Scenario) -> Hashable:
        auction = auction_of(game)
        limit = min(auction.budget, round((self.limit or auction.budget) * auction.stake))
        return (f"ladder(1,{self.step},{limit})",)

    def learners(self, seat: Seat) -> Record:
        return Unchanging()
