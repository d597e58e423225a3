"""Every move of a series of auctions. An auction that recurs is written once."""

import numpy as np

from ...compiled import Ints, Longs, Longs2, Record, Shorts2, inline, outline
from ..rules import AuctionState

SEAT_SHIFT = 16
"""A move is its seat, shifted by so many bits, plus its bid, or 0 for a pass."""


class Transcript(Record):
    moves: Ints
    """Auction after auction: how many moves it had, and then those."""
    used: int = 0
    starts: Longs
    """Where each round's auction is. Empty if nobody will ask."""
    case_starts: Longs
    arms: Shorts2
    purses: Longs2
    """If the match is recorded: each seat's arm in each round, and any purse after it."""

    @classmethod
    def blank(cls, rounds: int, cases: int, seats: int, arms: bool, purses: bool) -> "Transcript":
        return cls(
            moves=np.empty(1_024 * bool(rounds), np.int32),
            starts=np.zeros(rounds, np.int64),
            case_starts=np.zeros((cases + 1) * bool(rounds), np.int64),
            arms=np.zeros((rounds * arms, seats), np.int16),
            purses=np.zeros((rounds * purses, seats), np.int64),
        )

    @inline
    def needs_room(self, auction: AuctionState) -> bool:
        return len(self.starts) > 0 and self.used + len(auction.answers) >= len(self.moves)

    def grow(self, auction: AuctionState) -> None:
        if self.needs_room(auction):
            self.moves = np.resize(self.moves, 2 * len(self.moves) + len(auction.answers))

    @outline
    def write(self, auction: AuctionState, case: int) -> None:
        """Add the auction just held."""
        self.case_starts[case], self.moves[self.used], highest = self.used, auction.length, 0
        for turn in range(auction.length):
            bid = auction.answers[turn]
            move = (np.int64(auction.seats[turn]) << SEAT_SHIFT) + bid * (bid > highest)
            self.moves[self.used + 1 + turn], highest = move, bid
        self.used += 1 + auction.length

    def of_round(self, played: int) -> Ints:
        """The moves of the auction that followed so many."""
        start = self.starts[played]
        return self.moves[start + 1 : start + 1 + self.moves[start]]
