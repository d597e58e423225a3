"""The compiled loop: a series of auctions among the same bidders.

Most rounds only toss the coin, recall their case and note it. A bidder catches up with the recent
rounds, and chooses its next arms, when its agent is due to learn.
"""

import numpy as np

from ...compiled import (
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
from ...fleet import AHEAD
from ..rules import AuctionState
from .auction_cache import UNKNOWN, AuctionCache
from .bidder import Bidder
from .outcome_table import LAST, RecentRounds, planned
from .transcript import Transcript

DONE, OUT_OF_ROOM = -1, -2
"""Why the loop stopped, when it was not for the failure of a seat."""


class Series(Record):
    auction: AuctionState
    bidders: tuple[Bidder, ...]
    cache: AuctionCache
    """It has no room in a game with noise, a purse or a third bidder."""
    recent: RecentRounds
    seed: int = 0
    coin: Stream
    seating: Ints
    """The seats in the order of their entrants' names, so that the coin follows the entrants."""
    round: int = 0
    paused: bool = False
    """Whether it stopped within an auction, which it will hold again when it goes on."""
    case: int = UNKNOWN
    """The index of the current auction in the cache."""
    checkpoints: Longs
    checkpoint: int = 0
    samples: Shorts3
    """The auction at each checkpoint: who answered, and what. Both rows end in -1."""
    starter: int = 0
    """Who started the latest of those."""
    last_bids: Shorts2
    """Every auction's starter and last bids, if an agent may ask for them. Otherwise empty."""
    transcript: Transcript

    def make_room(self) -> None:
        """Call this after OUT_OF_ROOM."""
        self.transcript.grow(self.auction)
        for bidder in self.bidders:
            bidder.frequencies.grow()

    @inline
    def play_to(self, until: int) -> int:
        bidders, last_bids, recent, asks = self.bidders, self.last_bids, self.recent, False
        horizon = 0  # The nearest of the bidders', or 0 to have them all looked at.
        for seat in range(len(bidders)):
            asks |= bidders[seat].hooks.on_bid != 0
        starter, case, paused = self.auction.order[0], self.case, self.paused
        for played in range(self.round, until):
            if not paused:
                self.auction.shuffle(self.seating, self.coin)
                starter = self.auction.order[0]
                if len(last_bids):
                    last_bids[played, 0] = starter
                for seat in range(len(bidders) if asks else 0):
                    bidders[seat].account.started = seat == starter
                if played >= horizon:
                    status, horizon = self.choose(played)
                    if status != DONE:
                        return status
                case = self.cache.recall(bidders, played, starter, self.auction, len(last_bids) > 0)
            held = paused or case == UNKNOWN or played + 1 == until  # A checkpoint keeps the bids.
            if held:
                self.case = case
                status = self.hold()
                if status != DONE:
                    return status
                case, paused, horizon = self.case, False, 0
            self.round = played + 1
            recent.cases[played % AHEAD], recent.starters[played % AHEAD] = case, starter
            status = self.announce(case, played) if asks or len(last_bids) else DONE
            if status == DONE and played + 1 >= horizon:
                status = self.catch_up(played + 1, held)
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
        auction, bidders = self.auction, self.bidders
        status = OUT_OF_ROOM if self.transcript.needs_room(auction) else DONE
        for seat in range(len(bidders)):
            bidders[seat].rewind(self.round, self.paused)
            if bidders[seat].hooks.on_bid and bidders[seat].frequencies.needs_room():
                status = OUT_OF_ROOM
        if status == DONE:
            status = auction.hold(bidders)
        self.paused = status != DONE
        if status == DONE and self.case == UNKNOWN:
            for seat in range(len(bidders)):
                bidders[seat].record_outcome(auction, bidders, seat)
            self.case = self.cache.file(bidders, self.round, auction)
            if len(self.last_bids):
                self.transcript.write(auction, self.case)
        return status

    @inline
    def announce(self, case: int, played: int) -> int:
        """Give a round's result to those that can't wait for it."""
        bidders, last_bids = self.bidders, self.last_bids
        if len(last_bids):
            transcript = self.transcript
            transcript.starts[played] = transcript.case_starts[np.uint32(case)]
            for seat in range(len(bidders)):
                bidder = bidders[seat]
                last_bids[played, 1 + seat] = bidder.cases.results[np.uint32(case), LAST]
                if len(transcript.arms):
                    transcript.arms[played, seat] = planned(bidder.plan, played)
                if len(transcript.purses):
                    transcript.purses[played, seat] = bidder.purse_after(case)
        for seat in range(len(bidders)):
            if bidders[seat].hooks.on_bid and not bidders[seat].end_round(case, played + 1):
                return seat
        return DONE

    @inline
    def catch_up(self, played: int, everyone: bool) -> int:
        """Have those at their horizon, or everyone, catch up with the recent rounds."""
        for seat in range(len(self.bidders)):  # First, since an agent may change arms as it learns.
            if len(self.bidders[seat].side_information.finals):
                rival = self.bidders[1 - seat].plan
                self.bidders[seat].try_every_arm(self.recent, rival, seat, played)
        for seat in range(len(self.bidders)):
            bidder = self.bidders[seat]
            is_due = everyone or played >= bidder.horizon()
            if is_due and not bidder.catch_up(self.recent, seat, played):
                return seat
        return DONE

    @inline
    def save_checkpoint(self) -> None:
        for seat in range(len(self.bidders)):
            self.bidders[seat].save_checkpoint(self.checkpoint)
        auction, sample = self.auction, self.samples[self.checkpoint]
        for turn in range(len(auction.answers)):
            sample[0, turn] = auction.seats[turn] if turn < auction.length else -1
            sample[1, turn] = auction.answers[turn] if turn < auction.length else -1
        self.starter = auction.order[0]
        self.checkpoint += self.round == self.checkpoints[self.checkpoint]


@kernel
def play(series: Series, until: int) -> int:
    """Play up to a round. Returns DONE, OUT_OF_ROOM, or the seat whose agent failed."""
    token, status = take_gil() if len(series.last_bids) else 0, DONE
    while status == DONE and series.round < until:
        status = series.play_to(min(until, series.checkpoints[series.checkpoint]))
        if status == DONE:
            series.save_checkpoint()
    if len(series.last_bids):
        drop_gil(token)
    return status
