"""A human-like player, who throws good money after bad. It is stylised, not fitted to data."""

import math
from typing import Annotated, ClassVar, Final, cast

import numpy as np
import pydantic

from ..core.settings import Positive, Real, Share
from ..scenarios.auction import DollarAuction
from ..scenarios.auction.account import Account
from ..scenarios.compiled import PerArm, Record, Stream, inline
from ..scenarios.fleet import Feedback
from .base import MetaStrategy, Name
from .learner import Learner
from .seat import Seat

_STEPS = 512
_LOGITS = np.array([-np.inf, *(math.log(n / (_STEPS - n)) for n in range(1, _STEPS)), np.inf])


@inline
def felt(gain: float, loss_aversion: float) -> float:
    return gain if gain >= 0 else loss_aversion * gain


@inline
def logistic_draw(urge: float, temperature: float, stream: Stream) -> bool:
    """True with the chance logistic(urge / temperature)."""
    luck = stream.digits()
    # A table of logits settles nearly every choice, which saves the exponential.
    step = luck // (2**53 // _STEPS)
    if urge > temperature * _LOGITS[step + 1]:
        return True
    if urge <= temperature * _LOGITS[step]:
        return False
    return luck * (1 + math.exp(-urge / temperature)) < 2**53


class Beliefs(Record):
    """How it sees an auction. It hopes to win with the chance wins / (bids + those so far)."""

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

    @inline
    def urge(self, mine: int, bid: int) -> float:
        """How much better it feels to bid than to pass."""
        hope = min(1.0, self.wins / (self.bids + self.bids_now))
        written_off = (1 - self.sunk_cost) * mine
        winning = felt(self.stake - bid + written_off, self.loss_aversion)
        losing = felt(written_off - bid, self.loss_aversion)
        return hope * winning + (1 - hope) * losing - felt(written_off - mine, self.loss_aversion)

    @inline
    def remember(self, won: int) -> None:
        """Take in an auction that has ended."""
        self.wins += self.rate * won
        self.bids += self.rate * self.bids_now
        self.bids_now = 0
        self.forget(self.forgetting)

    @inline
    def forget(self, share: float) -> None:
        self.wins += share * (self.first_wins - self.wins)
        self.bids += share * (self.first_bids - self.bids)


class EscalatorBidder(Beliefs):
    """The escalator in an auction."""

    stream: Stream
    account: Account

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        if not logistic_draw(self.urge(mine, theirs + 1), self.temperature, self.stream):
            return theirs
        self.bids_now += 1
        return theirs + 1

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        self.remember(self.account.won)


class EscalatorDriver(Learner):
    """The escalator in a network. It weighs its route against the best other that it recalls."""

    loss_aversion: Final[float]
    sunk_cost: Final[float]
    temperature: Final[float]
    rate: Final[float]
    forgetting: Final[float]
    recalled: PerArm = math.nan  # type: ignore[assignment]
    """Each route's loss when the driver last took it, or NaN."""
    sunk: float
    other: int
    other_loss: float

    @inline
    def learn(self, feedback: Feedback) -> None:
        route = self.fleet.chosen[self.index]
        if self.round == 1 or self.other == route:
            self.pick_other(route)
        if feedback.arm != route:  # It strayed, and this trip says nothing of its own route.
            return
        # The share of its loss that it would hope to save. A route never tried promises a tenth.
        missed = (feedback.loss - self.other_loss) / max(abs(feedback.loss), 1e-300)
        missed = 0.1 if math.isnan(missed) else min(missed, 1.0)
        if self.stream.uniform() < self.rate:
            forfeit = felt(-self.sunk_cost * self.rate * self.sunk, self.loss_aversion)
            if logistic_draw(
                felt(missed, self.loss_aversion) + forfeit, self.temperature, self.stream
            ):
                self.recalled[route] = feedback.loss
                self.fleet.chosen[self.index] = self.other
                self.sunk = missed = 0
        self.sunk += max(missed, 0.0) - self.forgetting * self.sunk

    @inline
    def pick_other(self, route: int) -> None:
        """Pick the route to compare with: one never tried or, failing that, the best recalled."""
        self.other, self.other_loss = route, np.inf
        for step in range(1, self.arms):
            other = (route + step) % self.arms
            if not self.recalled[other] >= self.other_loss and not math.isnan(self.other_loss):
                self.other, self.other_loss = other, self.recalled[other]


class Escalator(MetaStrategy):
    """Raises by one while it hopes to win, and the harder the more it has already sunk.

    In a network it stays on a route the longer, the more it has lost there.
    """

    learns: ClassVar[bool] = False

    name: Name = "escalator"
    loss_aversion: Positive = 2.25
    """How many times as much a loss hurts as a gain pleases."""
    sunk_cost: Share = 1.0
    """κ: how much of what it has bid it refuses to write off."""
    noise: Positive = 0.02
    """The temperature of its choices, in stakes, or in its own cost."""
    wins: Positive = 2.5
    bids: Positive = 5.0
    """A and N: it starts as if it had won `wins` times in `bids` bids."""
    rate: Annotated[Real, pydantic.Field(ge=0)] = 0.1
    """The weight of each round's experience. A driver also thinks of switching this often."""
    forgetting: Share = 0.1
    """How far, after each round, its hope returns to where it started, or its sunk losses fade."""

    def learners(self, seat: Seat) -> Record:
        fleet = seat.fleet
        traits = self.model_dump(include={"loss_aversion", "sunk_cost", "rate", "forgetting"})
        if not isinstance(seat.game, DollarAuction):
            fleet.chosen[:] = np.random.default_rng(seat.seed).integers(fleet.arms)
            return EscalatorDriver.of(seat, temperature=self.noise, **traits)
        return EscalatorBidder(
            stream=fleet.stream,
            account=cast(Account, seat.state),
            stake=seat.game.stake,
            temperature=self.noise * seat.game.stake,
            first_wins=self.wins,
            first_bids=self.bids,
            wins=self.wins,
            bids=self.bids,
            **traits,
        )
