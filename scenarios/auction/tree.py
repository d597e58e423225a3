"""The bid tree: an arm set, arranged by what its arms do.

A *node* is a set of arms that have bid alike so far. At each y it splits into *branches*, one for
each bid that some of them make; the rest pass. Histories that leave the same arms with the same
future share a node, which keeps the tree small.
"""

import numpy as np

from ..compiled import Bits2, Flags, Ints, Longs, Record, Shorts, Shorts3, inline
from ..compiled.vectors import Bits, has
from .strategies import ANY

ROOT, DEFERRED = 0, 1
"""The node of all the arms, and the node of those that defer when they start."""

ANY_X, SEVERAL = -1, -2


class BidTree(Record):
    arms: int
    budget: int
    members: Bits2
    """The arms at each node."""
    upward: Longs
    """The nodes, each after all the others that it leads to."""
    bounds: Ints
    """Where the branches of each node and y begin."""
    passes: Flags
    """Whether any arm passes, at each node and y."""
    bid: Shorts
    child: Ints
    # An *arrival* is a node with the bid that led there. They are sorted by node, then by bid.
    arrival: Ints
    """Each branch's arrival."""
    arrival_bid: Shorts
    arrival_bounds: Ints
    """Where each node's arrivals begin."""
    moves: Longs
    move_bounds: Ints
    makers: Bits2
    """The arms that make each move, for play that leaves the tree."""
    answers: Shorts3
    """By arm and y: the x that its one move needs, and the bid. The x may be ANY_X, or SEVERAL.
    It is empty where it would be too large to be quick."""

    @inline
    def branches(self, node: int, theirs: int) -> tuple[int, int]:
        state = np.uint32(node * self.budget + theirs)
        return int(self.bounds[state]), int(self.bounds[state + 1])

    @inline
    def last_answered(self, node: int) -> int:
        """The highest y at which a node has branches, or -1."""
        bounds = self.bounds[node * self.budget : (node + 1) * self.budget + 1]
        return int(np.searchsorted(bounds, bounds[-1])) - 1

    @inline
    def has_passes(self, node: int, theirs: int) -> bool:
        return bool(self.passes[np.uint32(node * self.budget + theirs)])

    @inline
    def look_up(self, arm: int, mine: int, theirs: int) -> int:
        """An arm's answer at any state."""
        if len(self.answers):
            move = self.answers[np.uint32(arm), np.uint32(theirs)]
            if move[0] != SEVERAL:
                return int(move[1]) if (move[0] == mine) | (move[0] == ANY_X) else theirs
        for index in range(self.move_bounds[theirs], self.move_bounds[theirs + 1]):
            if _applies(self.moves[index], mine) and has(self.makers[index], arm):
                return int(self.moves[index] & ANY)
        return theirs

    @inline
    def narrow(self, arms: Bits, mine: int, theirs: int, bid: int) -> None:
        """Keep only those of a set of arms that give this answer, at any state."""
        for word in range(len(arms)):
            if arms[word]:
                raising = alike = np.uint64(0)
                for index in range(self.move_bounds[theirs], self.move_bounds[theirs + 1]):
                    move, makers = self.moves[np.uint32(index)], self.makers[np.uint32(index), word]
                    raising |= makers * np.uint64(_applies(move, mine))
                    alike |= makers * np.uint64(_applies(move, mine) & (move & ANY == bid))
                arms[word] &= ~raising if bid == theirs else alike

    @inline
    def follow(self, node: int, theirs: int, arm: int) -> tuple[int, int]:
        """One arm's answer at a node, and its next node, which is DEFERRED unless it bid."""
        bid, child = theirs, DEFERRED
        first, last = self.branches(node, theirs)
        for branch in range(first, last):
            below = int(self.child[np.uint32(branch)])
            taken = has(self.members[np.uint32(below)], arm)
            bid = int(self.bid[np.uint32(branch)]) if taken else bid
            child = below if taken else child
        return bid, child

    @inline
    def answering(self, node: int, theirs: int, bid: int, word: int) -> np.uint64:
        """One word of the set of arms at a node that give this answer."""
        arms = self.members[np.uint32(node), word]
        first, last = self.branches(node, theirs)
        for branch in range(np.uint32(first), np.uint32(last)):
            taking = self.members[np.uint32(self.child[branch]), word]
            arms &= taking if self.bid[branch] == bid else ~taking
        return arms  # type: ignore[no-any-return]


@inline
def _applies(move: int, mine: int) -> bool:
    return (move >> 16 & ANY == mine) | (move >> 16 & ANY == ANY)
