"""The compiled loop: a series of auctions between two bidders."""

import numpy as np

from ..compiled import Longs, Record, Shorts2, Stream, inline, kernel
from .bidder import Bidder
from .rules import Log, hold

DONE, CRAMPED = -1, -2
"""Why the loop stopped, when it was not for the failure of seat 0 or seat 1."""


class Series(Record):
    budget: int
    first: Bidder
    second: Bidder
    coin: Stream
    flipped: bool
    """Whether the coin's sides are swapped, so that it follows the entrants and not the seats."""
    starter: int = 0
    log: Log
    round: int = 0
    checkpoints: Longs
    checkpoint: int = 0
    samples: Shorts2
    """The auction at each checkpoint: its starter, its length and its answers."""
    ledger: Shorts2
    """Every auction's starter and last bids, if an agent may ask for them. Otherwise empty."""

    @inline
    def snapshot(self) -> None:
        self.first.snapshot(self.checkpoint)
        self.second.snapshot(self.checkpoint)
        sample = self.samples[self.checkpoint]
        # A match that paused on the way here has left an earlier auction in this row.
        for turn in range(self.log.length, sample[1]):
            sample[2 + turn] = 0
        sample[0], sample[1] = self.starter, self.log.length
        for turn in range(self.log.length):
            sample[2 + turn] = self.log.answers[turn]


@kernel
def play(series: Series, until: int) -> int:
    """Play up to a round. Returns DONE, CRAMPED, or the seat whose agent failed."""
    first, second = series.first, series.second
    while series.round < until:
        if first.habits.is_cramped() or second.habits.is_cramped():
            return CRAMPED
        starter = series.starter = series.coin.below(2) ^ series.flipped
        if len(series.ledger):
            series.ledger[np.uint64(series.round), 0] = starter
        for seat in range(2):
            if not (second if seat else first).prepare():
                return seat
        opener, other = (second, first) if starter else (first, second)
        bids = hold(opener, other, series.budget, series.log)
        first_bid, second_bid = (bids[1], bids[0]) if starter else bids
        if first_bid < 0 or second_bid < 0:
            return int(second_bid < 0)
        if len(series.ledger):
            entry = series.ledger[np.uint64(series.round)]
            entry[1], entry[2] = first_bid, second_bid
        series.round += 1
        if not first.settle(starter == 0, first_bid, second_bid):
            return 0
        if not second.settle(starter == 1, second_bid, first_bid):
            return 1
        reached = series.round == series.checkpoints[series.checkpoint]
        if reached or series.round == until:
            series.snapshot()
            series.checkpoint += reached
    return DONE
