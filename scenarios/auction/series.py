"""The compiled loop: a series of auctions among the same bidders."""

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
    take_gil,
)
from .bidder import Bidder
from .rules import Floor

DONE, CRAMPED = -1, -2
"""Why the loop stopped, when it was not for the failure of a seat."""


class Series(Record):
    floor: Floor
    bidders: tuple[Bidder, ...]
    seed: int
    coin: Stream
    seating: Ints
    """The seats in the order of their entrants' names, so that the coin follows the entrants."""
    round: int = 0
    checkpoints: Longs
    checkpoint: int = 0
    samples: Shorts3
    """The auction at each checkpoint: who answered, and what. Both rows end in -1."""
    ledger: Shorts2
    """Every auction's starter and last bids, if an agent may ask for them. Otherwise empty."""

    @inline
    def snapshot(self) -> None:
        for seat in range(len(self.bidders)):
            self.bidders[seat].snapshot(self.checkpoint)
        floor, sample = self.floor, self.samples[self.checkpoint]
        for turn in range(len(floor.answers)):
            sample[0, turn] = floor.seats[turn] if turn < floor.length else -1
            sample[1, turn] = floor.answers[turn] if turn < floor.length else -1


@kernel
def play(series: Series, until: int) -> int:
    """Play up to a round. Returns DONE, CRAMPED, or the seat whose agent failed."""
    token = take_gil() if len(series.ledger) else 0
    status = _play(series, until)
    if len(series.ledger):
        drop_gil(token)
    return status


@inline
def _play(series: Series, until: int) -> int:
    floor, bidders, seats = series.floor, series.bidders, len(series.bidders)
    while series.round < until:
        for seat in range(seats):
            if bidders[seat].hooks.on_bid and bidders[seat].habits.is_cramped():
                return CRAMPED
        floor.shuffle(series.seating, series.coin)
        starter, row = floor.order[0], np.uint64(series.round)
        if len(series.ledger):
            series.ledger[row, 0] = starter
        for seat in range(seats):
            if not bidders[seat].prepare():
                return seat
        failed = floor.hold(bidders)
        if failed >= 0:
            return failed
        series.round += 1
        for seat in range(seats):
            bidder = bidders[seat]
            if len(series.ledger):
                series.ledger[row, 1 + seat] = bidder.last
            if bidder.hooks.fleet.tips.chance:
                bidder.consult(bidders[1 - seat].arm, int(starter == seat))
            if not bidder.settle(
                floor, starter == seat, floor.utility(bidders, seat, bidder.spite)
            ):
                return seat
        reached = series.round == series.checkpoints[np.uint32(series.checkpoint)]
        if reached or series.round == until:
            series.snapshot()
            series.checkpoint += reached
    return DONE
