"""The compiled loop: a series of auctions among the same bidders.

Most rounds only toss the coin, recall their case and write it in the journal. A bidder catches up
with the journal, and chooses its next arms, when its agent is due to learn.
"""

import numpy as np

from ..compiled import (
    Ints,
    Longs,
    Record,
    Shorts2,
    Shorts3,
    Stream,
    drop_gil,
    inline,
    kernel,
    outline,
    take_gil,
)
from ..fleet import AHEAD
from .bidder import Bidder
from .casebook import LAST, Journal, planned
from .precedents import UNKNOWN, Precedents
from .rules import Floor

DONE, CRAMPED = -1, -2
"""Why the loop stopped, when it was not for the failure of a seat."""


class Series(Record):
    floor: Floor
    bidders: tuple[Bidder, ...]
    precedents: Precedents
    """In a game whose auctions can't be recalled, these have no room."""
    journal: Journal
    seed: int = 0
    coin: Stream
    seating: Ints
    """The seats in the order of their entrants' names, so that the coin follows the entrants."""
    round: int = 0
    paused: bool = False
    """Whether it stopped within an auction, which it will hold again when it goes on."""
    case: int = UNKNOWN
    """That of the auction being held."""
    checkpoints: Longs
    checkpoint: int = 0
    samples: Shorts3
    """The auction at each checkpoint: who answered, and what. Both rows end in -1."""
    starter: int = 0
    """Who started the latest of those."""
    ledger: Shorts2
    """Every auction's starter and last bids, if an agent may ask for them. Otherwise empty."""

    @inline
    def play_to(self, until: int) -> int:
        bidders, ledger, journal, asks = self.bidders, self.ledger, self.journal, False
        horizon = 0  # The nearest of the bidders', or 0 to have them all looked at.
        for seat in range(len(bidders)):
            asks |= bidders[seat].hooks.on_bid != 0
        starter, case, paused = self.floor.order[0], self.case, self.paused
        for played in range(self.round, until):
            if not paused:
                self.floor.shuffle(self.seating, self.coin)
                starter = self.floor.order[0]
                if len(ledger):
                    ledger[played, 0] = starter
                if played >= horizon:
                    status, horizon = self.choose(played)
                    if status != DONE:
                        return status
                case = self.precedents.recall(bidders, played, starter)
            held = paused or case == UNKNOWN or played + 1 == until  # A snapshot needs the floor.
            if held:
                self.case = case
                status = self.hold()
                if status != DONE:
                    return status
                case, paused, horizon = self.case, False, 0
            self.round = played + 1
            journal.cases[played % AHEAD], journal.starters[played % AHEAD] = case, starter
            status = self.announce(case, played) if asks or len(ledger) else DONE
            if status == DONE and played + 1 >= horizon:
                status = self.settle(played + 1, held)
            if status != DONE:
                return status
        return DONE

    @inline
    def choose(self, played: int) -> tuple[int, int]:
        """Have those at their horizon choose. Returns a status, and the nearest new horizon."""
        horizon = played + AHEAD
        for seat in range(len(self.bidders)):
            bidder = self.bidders[seat]
            if played >= bidder.horizon() and not bidder.choose():
                return seat, horizon
            horizon = min(horizon, bidder.horizon())
        return DONE, horizon

    @outline
    def hold(self) -> int:
        """Hold the round's auction by the rules, and find its case."""
        floor, bidders, status = self.floor, self.bidders, DONE
        for seat in range(len(bidders)):
            bidders[seat].rewind(self.round, self.paused)
            if bidders[seat].hooks.on_bid and bidders[seat].habits.is_cramped():
                status = CRAMPED
        if status == DONE:
            status = floor.hold(bidders)
        self.paused = status != DONE
        if status == DONE and self.case == UNKNOWN:
            for seat in range(len(bidders)):
                bidders[seat].write_up(floor, bidders, seat)
            self.case = self.precedents.file(bidders, self.round, floor)
        return status

    @inline
    def announce(self, case: int, played: int) -> int:
        """Give a round's result to those that can't wait for it."""
        bidders, ledger = self.bidders, self.ledger
        if len(ledger):
            for seat in range(len(bidders)):
                ledger[played, 1 + seat] = bidders[seat].cases.results[np.uint32(case), LAST]
        for seat in range(len(bidders)):
            if bidders[seat].hooks.on_bid and not bidders[seat].hear(case, played + 1):
                return seat
        return DONE

    @inline
    def settle(self, played: int, everyone: bool) -> int:
        """Have those at their horizon, or everyone, catch up with the journal."""
        for seat in range(len(self.bidders)):  # First, since an agent may change arms as it learns.
            if self.bidders[seat].hooks.fleet.tips.chance:
                rival = planned(self.bidders[1 - seat].plan, played - 1)
                self.bidders[seat].consult(rival, int(self.floor.order[0] == seat))
        for seat in range(len(self.bidders)):
            bidder = self.bidders[seat]
            is_due = everyone or played >= bidder.horizon()
            if is_due and not bidder.settle(self.journal, seat, played):
                return seat
        return DONE

    @inline
    def snapshot(self) -> None:
        for seat in range(len(self.bidders)):
            self.bidders[seat].snapshot(self.checkpoint)
        floor, sample = self.floor, self.samples[self.checkpoint]
        for turn in range(len(floor.answers)):
            sample[0, turn] = floor.seats[turn] if turn < floor.length else -1
            sample[1, turn] = floor.answers[turn] if turn < floor.length else -1
        self.starter = floor.order[0]
        self.checkpoint += self.round == self.checkpoints[self.checkpoint]


@kernel
def play(series: Series, until: int) -> int:
    """Play up to a round. Returns DONE, CRAMPED, or the seat whose agent failed."""
    token, status = take_gil() if len(series.ledger) else 0, DONE
    while status == DONE and series.round < until:
        status = series.play_to(min(until, series.checkpoints[series.checkpoint]))
        if status == DONE:
            series.snapshot()
    if len(series.ledger):
        drop_gil(token)
    return status
