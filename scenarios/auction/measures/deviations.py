"""What a player could have earned by playing differently against an opponent's arms.

Each function takes the opponent's `plays`: for each of its arms, a row of counts for the auctions
that it did not start and one for those that it did, with a column for each checkpoint. Results are
totals of utility over those auctions, for eight checkpoints at a time.
"""

import numpy as np

from ...compiled import Floats, Floats2, Record, Shorts4, inline, kernel
from ...compiled.simd import LANES, add_up, larger, load, spread, store
from ...compiled.vectors import has
from ..rules import utility
from ..tree import DEFERRED, ROOT, BidTree

BEST, HINDSIGHT, OWN = range(3)


def arm_totals(
    finals: Shorts4, stake: int, spite: float, coin: float, plays: Floats2, own: Floats2
) -> Floats2:
    """Three rows, for a player whose arms end their auctions at `finals`.

    BEST is its best arm's total when it starts with the chance `coin`. HINDSIGHT is its best arm's
    total with the real starters. OWN is the sum of such totals, weighted by `own` plays.
    """
    totals = np.empty((3, plays.shape[1]))
    _arm_totals(finals, stake, spite, coin, plays, own, totals)
    return totals


@kernel
def _arm_totals(
    finals: Shorts4,
    stake: int,
    spite: float,
    coin: float,
    plays: Floats2,
    own: Floats2,
    totals: Floats2,
) -> None:
    for at in range(0, plays.shape[1], LANES):
        best = hindsight = spread(-np.inf)
        mixed = spread(0.0)
        for arm in range(finals.shape[0]):
            fair = real = spread(0.0)
            for theirs in range(finals.shape[1]):
                ending = finals[arm, theirs]
                leading = utility(stake, spite, ending[0, 0], ending[0, 1])
                following = utility(stake, spite, ending[1, 0], ending[1, 1])
                led, followed = load(plays[2 * theirs], at), load(plays[2 * theirs + 1], at)
                fair += (led + followed) * (coin * leading + (1 - coin) * following)
                real += led * leading + followed * following
            best, hindsight = larger(fair, best), larger(real, hindsight)
            if len(own):
                mixed += fair * (load(own[2 * arm], at) + load(own[2 * arm + 1], at))
        store(totals[BEST], at, best)
        store(totals[HINDSIGHT], at, hindsight)
        store(totals[OWN], at, mixed)


class Replies(Record):
    """Dynamic programming over an opponent's bid tree, from its leaves up and from the highest bids
    down. An arrival's value is that of the best further bid, once the opponent has bid its way
    there. The arrays hold a block of lanes for each node and for each arrival."""

    tree: BidTree
    stake: int
    budget: int
    spite: float
    plays: Floats2
    mass: Floats
    values: Floats

    @classmethod
    def of(cls, tree: BidTree, stake: int, budget: int, spite: float, plays: Floats2) -> "Replies":
        mass, values = np.empty(len(tree.members) * LANES), np.empty(len(tree.arrival_bid) * LANES)
        return cls(
            tree=tree,
            stake=stake,
            budget=budget,
            spite=spite,
            plays=plays,
            mass=mass,
            values=values,
        )

    def best_totals(self) -> Floats2:
        """The totals of the best reply that may depend on the auction's history: one row for when
        the opponent starts, and one for when the player does."""
        totals = np.empty((2, self.plays.shape[1]))
        _best_reply(self, totals)
        return totals

    @inline
    def played(self, arm: int, at: int) -> Floats:
        return load(self.plays[2 * arm], at) + load(self.plays[2 * arm + 1], at)  # type: ignore[no-any-return]

    @inline
    def weigh(self, at: int) -> None:
        """Count the plays of each node's arms, from the node before, which has much the same."""
        tree, members, mass, before = self.tree, self.tree.members, spread(0.0), -1
        for node in tree.upward:
            for word in range(members.shape[1]):
                if before < 0 or members[node, word] != members[before, word]:
                    for arm in range(64 * word, min(64 * word + 64, tree.arms)):
                        is_in = has(members[node], arm)
                        if is_in != (before >= 0 and has(members[before], arm)):
                            mass += self.played(arm, at) * (1.0 if is_in else -1.0)
            store(self.mass, node * LANES, mass)
            before = node

    @inline
    def begin(self, node: int) -> None:
        """Value a node's arrivals at the least bid that can't be topped."""
        tree, mass = self.tree, load(self.mass, node * LANES)
        for arrival in range(tree.arrival_bounds[node], tree.arrival_bounds[node + 1]):
            theirs = tree.arrival_bid[arrival]
            knockout = max(tree.budget, theirs + 1)
            value = mass * utility(self.stake, self.spite, knockout, theirs)
            store(
                self.values, arrival * LANES, value if knockout <= self.budget else spread(-np.inf)
            )

    @inline
    def meet(self, node: int, mine: int) -> tuple[Floats, Floats]:
        """The value of my bid over the arms that raise it, and the mass of those that don't."""
        tree, answered, passing = self.tree, spread(0.0), load(self.mass, node * LANES)
        first, last = tree.branches(node, mine)
        for branch in range(first, last):
            raising = load(self.mass, tree.child[branch] * LANES)
            passing -= raising
            giving_up = raising * utility(self.stake, self.spite, mine, tree.bid[branch])
            answered += larger(giving_up, load(self.values, tree.arrival[branch] * LANES))
        return answered, passing

    @inline
    def offer(self, arrival: int, best: Floats, slope: Floats) -> None:
        value = best + slope * float(self.tree.arrival_bid[arrival])
        store(self.values, arrival * LANES, larger(value, load(self.values, arrival * LANES)))

    @inline
    def solve(self, node: int) -> None:
        """A bid's value is linear in what the opponent has bid, which only spite cares for. Among
        bids with one slope only the best matters, so the arrivals need not each try every bid."""
        tree, bids = self.tree, self.tree.arrival_bid
        first, top = tree.arrival_bounds[node], tree.arrival_bounds[node + 1] - 1
        highest, best, slope = bids[top], spread(-np.inf), spread(0.0)
        most = min(tree.budget - 1, self.budget, max(highest, tree.last_answered(node)) + 1)
        for mine in range(most, bids[first] - (node == ROOT), -1):
            while bids[top] >= max(mine, 1):
                self.offer(top, best, slope)
                top -= 1
            if (
                mine - 1 > highest
                and tree.branches(node, mine - 1)[0] == tree.branches(node, mine)[1]
            ):
                continue  # All of its arms pass, and would at one less too.
            answered, passing = self.meet(node, mine)
            change = passing * self.spite - slope
            if self.spite and add_up(change * change) > 0:
                for arrival in range(first, top + 1):
                    self.offer(arrival, best, slope)
                best, slope = spread(-np.inf), passing * self.spite
            best = larger(answered + passing * utility(self.stake, self.spite, mine, 0), best)
        for arrival in range(first, top + 1):
            self.offer(arrival, best, slope)


@kernel
def _best_reply(replies: Replies, totals: Floats2) -> None:
    for at in range(0, totals.shape[1], LANES):
        replies.weigh(at)
        for node in replies.tree.upward:
            replies.begin(node)
            replies.solve(node)
        deferred = larger(load(replies.values, DEFERRED * LANES), 0.0)
        store(totals[0], at, replies.meet(ROOT, 0)[0] + deferred)
        store(totals[1], at, load(replies.values, ROOT * LANES))
