"""A bidder that shares the stake: the Godfather of Littman and Stone, "Leading Best-Response
Strategies in Repeated Games" (2001)."""

from typing import Annotated, ClassVar

import pydantic

from ..core.settings import Whole
from ..scenarios.compiled import Record, inline
from ..scenarios.fleet import Feedback
from .base import MetaStrategy, Name, auction_of
from .seat import Seat


class Turns(Record):
    limit: int
    punishment: int
    angry: int = 0
    """How many auctions it will contest, counting this one."""

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        if mine and not self.angry:
            self.angry = 1 + self.punishment
        return theirs + (theirs == 0 or (self.angry > 0 and theirs < self.limit))

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        if feedback.payoff < 0 and not self.angry:  # A bid of the whole budget leaves it no turn.
            self.angry = 1 + self.punishment
        self.angry = max(self.angry - 1, 0)


class TurnTaker(MetaStrategy):
    """Opens with 1, and lets any opening of another's win. If its own is topped, it punishes.

    It then tops every bid up to the stake, which leaves no profit, for that auction and some more.
    """

    learns: ClassVar[bool] = False
    drives: ClassVar[bool] = False

    name: Name = "turn-taker"
    punishment: Annotated[Whole, pydantic.Field(ge=0, le=1_000_000_000)] = 3
    """How many further auctions it contests after its opening is topped."""

    def learners(self, seat: Seat) -> Record:
        game = auction_of(seat.game)
        return Turns(limit=min(game.stake, game.budget), punishment=self.punishment)
