"""A human-like player, who throws good money after bad. It is stylised, not fitted to data."""

import math
from typing import Annotated, ClassVar

import pydantic

from ..scenarios.auction import DollarAuction
from ..scenarios.compiled import Record, inline
from ..scenarios.fleet import Feedback, Fleet
from ..scenarios.settings import Positive, Real, Share
from .base import MetaStrategy, Name, Seat


class Gambler(Record):
    """The escalator in an auction. It hopes to win with the chance wins / (bids + those so far)."""

    fleet: Fleet
    stake: int
    loss_aversion: float
    sunk_cost: float
    temperature: float
    rate: float
    forgetting: float
    first_wins: float
    first_bids: float
    wins: float
    bids: float
    bids_now: int = 0
    last_bid: int = 0

    @inline
    def felt(self, gain: float) -> float:
        return gain if gain >= 0 else self.loss_aversion * gain

    @inline
    def urge(self, mine: int, bid: int) -> float:
        """How much better it feels to bid than to pass."""
        hope = min(1.0, self.wins / (self.bids + self.bids_now))
        written_off = (1 - self.sunk_cost) * mine
        winning, losing = self.felt(self.stake - bid + written_off), self.felt(written_off - bid)
        return hope * winning + (1 - hope) * losing - self.felt(written_off - mine)

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        odds_against = math.exp(-self.urge(mine, theirs + 1) / self.temperature)
        if self.fleet.stream.uniform() * (1 + odds_against) >= 1:
            return theirs
        self.bids_now += 1
        self.last_bid = theirs + 1
        return theirs + 1

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        self.wins += self.rate * (feedback.payoff > -self.last_bid)
        self.bids += self.rate * self.bids_now
        self.wins += self.forgetting * (self.first_wins - self.wins)
        self.bids += self.forgetting * (self.first_bids - self.bids)
        self.bids_now = self.last_bid = 0


class Escalator(MetaStrategy):
    """Raises by one while it hopes to win, and the harder the more it has already sunk."""

    learns: ClassVar[bool] = False

    name: Name = "escalator"
    loss_aversion: Positive = 2.25
    """How many times as much a loss hurts as a gain pleases."""
    sunk_cost: Share = 1.0
    """κ: how much of what it has bid it refuses to write off."""
    noise: Positive = 0.02
    """The temperature of its choices, in stakes."""
    wins: Positive = 2.5
    bids: Positive = 5.0
    """A and N: it starts as if it had won `wins` times in `bids` bids."""
    rate: Annotated[Real, pydantic.Field(ge=0)] = 0.1
    """The weight of each auction's experience."""
    forgetting: Share = 0.1
    """How far, after each auction, its hope returns to where it started."""

    def learners(self, seat: Seat) -> Record:
        assert isinstance(seat.game, DollarAuction)
        return Gambler(
            fleet=seat.fleet,
            stake=seat.game.stake,
            loss_aversion=self.loss_aversion,
            sunk_cost=self.sunk_cost,
            temperature=self.noise * seat.game.stake,
            rate=self.rate,
            forgetting=self.forgetting,
            first_wins=self.wins,
            first_bids=self.bids,
            wins=self.wins,
            bids=self.bids,
        )
