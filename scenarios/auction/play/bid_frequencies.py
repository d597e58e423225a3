"""How often a bid-by-bid agent gave each answer at each state where it was asked.

Such an agent shows its strategy nowhere else, so these frequencies stand in for it. A *situation*
is a stance and a y. The stance is the agent's last bid, except at the start of an auction.
"""

import numpy as np

from ...compiled import Floats, Floats2, Ints, Ints2, Record, inline
from ...compiled.simd import zeros

_MOST_MOVES = 1 << 20

STANCE, THEIRS, BID, NEXT = range(4)
"""The columns of `moves`. NEXT is the next move of the same situation, or 0."""


class BidFrequencies(Record):
    budget: int
    first: Ints
    """Each situation's first move, which stands for the situation; 0 if it never arose."""
    moves: Ints2
    used: int = 1
    full: bool = False
    """Whether some moves went uncounted, because there were too many different ones."""
    counts: Floats
    history: Floats2
    """The counts at each checkpoint."""

    @classmethod
    def blank(cls, budget: int, checkpoints: int) -> "BidFrequencies":
        capacity = 256 + 2 * budget
        return cls(
            budget=budget,
            first=np.zeros((budget + 2) * budget, np.int32),
            moves=np.zeros((capacity, 4), np.int32),
            counts=np.zeros(capacity),
            history=zeros(capacity, checkpoints),
        )

    def grow(self) -> None:
        """Make room for another auction's moves, if there is too little."""
        if not self.needs_room():
            return
        if len(self.counts) >= _MOST_MOVES:
            self.full = True
        else:
            self.moves = np.concatenate([self.moves, np.zeros_like(self.moves)])
            self.counts = np.concatenate([self.counts, np.zeros_like(self.counts)])
            self.history = np.concatenate([self.history, np.zeros_like(self.history)])

    @inline
    def needs_room(self) -> bool:
        return self.used + self.budget + 1 > len(self.counts) and not self.full

    @inline
    def opening(self) -> int:
        """The stance of a starter that has yet to answer."""
        return self.budget

    @inline
    def deferred(self) -> int:
        """The stance of a starter that deferred."""
        return self.budget + 1

    @inline
    def stance(self, last: int, asked: int, may_defer: bool) -> int:
        """From its last bid, and whether it has been asked before in this auction."""
        return last if last else self.deferred() if asked else self.opening() if may_defer else 0

    @inline
    def situation(self, stance: int, theirs: int) -> int:
        return int(self.first[np.uint32(stance * self.budget + theirs)])

    @inline
    def move(self, stance: int, theirs: int, bid: int) -> int:
        """An answer's move, which is added if it is new. It is 0 if there was no room."""
        moves, previous, move = self.moves, 0, self.situation(stance, theirs)
        while move and moves[np.uint32(move), BID] != bid:
            previous, move = move, int(moves[np.uint32(move), NEXT])
        if not move and not self.full:
            move = self.used
            self.used += 1
            moves[move, STANCE], moves[move, THEIRS], moves[move, BID] = stance, theirs, bid
            if previous:
                moves[previous, NEXT] = move
            else:
                self.first[stance * self.budget + theirs] = move
        return move
