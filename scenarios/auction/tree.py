"""The bid tree: an arm set, arranged by what its arms do.

A *node* is a set of arms that have bid alike so far. At each y it splits into *branches*, one for
each bid that some of them make; the rest pass. Histories that leave the same arms with the same
future share a node, which keeps the tree small.
"""

import array
import collections

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ..compiled import Bits2, Flags, Ints, Longs, Record, Shorts, Shorts3, inline
from ..compiled.vectors import Bits, bit_rows, has
from .strategies import ANY, decode

ROOT, DEFERRED = 0, 1
"""The node of all the arms, and the node of those that defer when they start."""

_MOST_STATES, _MOST_ANSWERS = 100_000_000, 500_000
_ANY_X, _SEVERAL = -1, -2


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
    """By arm and y: the x that its one move needs, and the bid. The x may be _ANY_X, or _SEVERAL.
    It is empty where it would be too large to be quick."""

    @inline
    def branches(self, node: int, theirs: int) -> tuple[int, int]:
        state = np.uint32(node * self.budget + theirs)
        return int(self.bounds[state]), int(self.bounds[state + 1])

    @inline
    def has_passes(self, node: int, theirs: int) -> bool:
        return bool(self.passes[np.uint32(node * self.budget + theirs)])

    @inline
    def look_up(self, arm: int, mine: int, theirs: int) -> int:
        """An arm's answer at any state."""
        if len(self.answers):
            move = self.answers[np.uint32(arm), np.uint32(theirs)]
            if move[0] != _SEVERAL:
                return int(move[1]) if (move[0] == mine) | (move[0] == _ANY_X) else theirs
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


def grow_tree(moves: Longs, makes: NDArray[np.bool_], budget: int) -> BidTree:
    """The tree of the arms that make these moves. Sets of arms are Python's integers here."""
    rows = bit_rows(makes.T)
    makers = [int.from_bytes(row.tobytes(), "little") for row in rows]
    by_mine: dict[int, dict[tuple[int, int], int]] = collections.defaultdict(dict)
    mindful = openers = 0  # The arms that ever look at their own last bid, and those that open.
    for x, y, z, arms in zip(*(each.tolist() for each in decode(moves)), makers, strict=True):
        by_mine[x][y, z] = arms
        mindful |= arms if x != ANY else 0
        openers |= arms if y == 0 else 0

    rules: dict[int, list[tuple[int, int, int]]] = {}

    def rules_at(mine: int) -> list[tuple[int, int, int]]:
        if mine not in rules:
            merged = collections.defaultdict(int, by_mine[ANY])
            for move, arms in by_mine[mine].items():
                merged[move] |= arms
            rules[mine] = sorted((y, z, arms) for (y, z), arms in merged.items())
        return rules[mine]

    everyone = (1 << len(makes)) - 1
    nodes = [(everyone, 0), (everyone & ~openers, 0)]
    index: dict[tuple[int, int], int] = {}
    state, bid, child = array.array("i"), array.array("h"), array.array("i")
    for node, (arms, mine) in enumerate(nodes):
        lowest = 0 if node == ROOT else 1 if mine == ANY else mine + 1
        for y, z, making in rules_at(mine):
            if y >= lowest and (rest := arms & making):
                key = (rest, z if rest & mindful else ANY)
                below = index.setdefault(key, len(nodes))
                if below == len(nodes):
                    nodes.append(key)
                state.append(node * budget + y)
                bid.append(z)
                child.append(below)
        if len(nodes) * budget > _MOST_STATES:
            raise InputError(f"the arm set is too varied: it has over {_MOST_STATES:,} bid states")

    reached = np.append([ROOT, DEFERRED], child) * (budget + 1) + np.append([0, 0], bid)
    arrivals, arrival = np.unique(reached.astype(np.int64), return_inverse=True)
    octets = -(-len(makes) // 64) * 8
    members = bytearray().join(arms.to_bytes(octets, "little") for arms, _ in nodes)
    sizes = np.array([arms.bit_count() for arms, _ in nodes], np.int16)
    staying = np.bincount(state, sizes[np.array(child)], len(nodes) * budget)
    return BidTree(
        passes=(staying.reshape(-1, budget) < sizes[:, None]).ravel(),
        upward=np.lexsort([np.array([-mine for _, mine in nodes]), sizes]),
        moves=moves,
        move_bounds=_bounds(moves >> 32, budget),
        makers=rows,
        answers=_answers(moves, makes, budget),
        arms=len(makes),
        budget=budget,
        members=np.frombuffer(members, np.uint64).reshape(len(nodes), -1),
        bounds=_bounds(np.array(state), len(nodes) * budget),
        bid=np.array(bid, np.int16),
        child=np.array(child, np.int32),
        arrival=arrival[2:].astype(np.int32),
        arrival_bid=(arrivals % (budget + 1)).astype(np.int16),
        arrival_bounds=_bounds(arrivals // (budget + 1), len(nodes)),
    )


def _answers(moves: Longs, makes: NDArray[np.bool_], budget: int) -> Shorts3:
    if len(makes) * budget > _MOST_ANSWERS:
        return np.zeros((0, budget, 2), np.int16)
    arms, made = makes.nonzero()
    mine, theirs, bids = decode(moves[made])
    table = np.empty((len(makes), budget, 2), np.int16)
    table[..., 0], table[..., 1] = _ANY_X, np.arange(budget)
    table[arms, theirs] = np.column_stack([np.where(mine == ANY, _ANY_X, mine), bids])
    again = np.diff(arms * budget + theirs, prepend=-1) == 0
    table[arms[again], theirs[again], 0] = _SEVERAL
    return table


def _bounds(owners: NDArray[np.integer], count: int) -> Ints:
    """Where each owner's run begins in a sorted list of owners, and where the last one ends."""
    return np.bincount(owners + 1, minlength=count + 1).cumsum(dtype=np.int32)
