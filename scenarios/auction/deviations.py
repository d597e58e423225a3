"""What a player could have earned by playing differently against an opponent's arms.

Each function takes the opponent's `plays`: for each of its arms, a row of counts for the auctions
that it did not start and one for those that it did, with a column for each checkpoint. Results are
totals of utility over those auctions, for eight checkpoints at a time.
"""

import numpy as np

from ..compiled import Floats, Floats2, Shorts4, kernel
from ..compiled.lanes import LANES, larger, load, spread, store
from ..compiled.vectors import has
from .rules import utility
from .tree import DEFERRED, ROOT, BidTree

BEST, HINDSIGHT, OWN = range(3)


def arm_totals(finals: Shorts4, stake: int, spite: float, plays: Floats2, own: Floats2) -> Floats2:
    """Three rows, for a player whose arms end their auctions at `finals`.

    BEST is its best arm's total when a fair coin starts each auction. HINDSIGHT is its best arm's
    total with the real starters. OWN is the sum of its arms' fair totals, weighted by `own` plays.
    """
    totals = np.empty((3, plays.shape[1]))
    _arm_totals(finals, stake, spite, plays, own, totals)
    return totals


@kernel
def _arm_totals(
    finals: Shorts4, stake: int, spite: float, plays: Floats2, own: Floats2, totals: Floats2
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
                fair += (led + followed) * (0.5 * (leading + following))
                real += led * leading + followed * following
            best, hindsight = larger(fair, best), larger(real, hindsight)
            if len(own):
                mixed += fair * (load(own[2 * arm], at) + load(own[2 * arm + 1], at))
        store(totals[BEST], at, best)
        store(totals[HINDSIGHT], at, hindsight)
        store(totals[OWN], at, mixed)


def best_reply_total(
    tree: BidTree, stake: int, budget: int, spite: float, plays: Floats2
) -> Floats2:
    """The totals of the best reply that may depend on the auction's history: one row for when the
    opponent starts, and one for when the player does.

    This is dynamic programming over the opponent's bid tree, from the highest bids down. The value
    of an arrival is that of the best further bid, once the opponent has bid its way there.
    """
    total = np.empty((2, plays.shape[1]))
    mass = np.empty(len(tree.members) * LANES)
    _best_reply(
        tree, stake, budget, spite, plays, mass, np.empty(len(tree.arrival_bid) * LANES), total
    )
    return total


@kernel
def _best_reply(
    tree: BidTree,
    stake: int,
    budget: int,
    spite: float,
    plays: Floats2,
    mass: Floats,
    values: Floats,
    total: Floats2,
) -> None:
    bids, arrivals = tree.arrival_bid, tree.arrival_bounds
    for at in range(0, plays.shape[1], LANES):
        for node in range(len(tree.members)):
            here = spread(0.0)
            for arm in range(tree.arms):
                if has(tree.members[node], arm):
                    here += load(plays[2 * arm], at) + load(plays[2 * arm + 1], at)
            store(mass, node * LANES, here)
            for arrival in range(arrivals[node], arrivals[node + 1]):
                knockout = max(
                    tree.budget, bids[arrival] + 1
                )  # The least bid that can't be topped.
                value = here * utility(stake, spite, knockout, bids[arrival])
                store(values, arrival * LANES, value if knockout <= budget else spread(-np.inf))

        answered = spread(0.0)
        for mine in range(min(tree.budget - 1, budget), -1, -1):
            # Only the root can face a bid of 0, and it comes last, so `answered` is left as its.
            for node in range(len(tree.members) - 1 if mine else ROOT, -1, -1):
                if bids[arrivals[node]] >= max(mine, 1):
                    continue
                first, last = tree.branches(node, mine)
                cheaper = mine - 1 > bids[arrivals[node + 1] - 1]
                if cheaper and tree.branches(node, mine - 1)[0] == last:
                    continue  # All of its arms pass, and would at one less too.
                passing, answered = load(mass, node * LANES), spread(0.0)
                for branch in range(first, last):
                    raising = load(mass, tree.child[branch] * LANES)
                    passing -= raising
                    giving_up = raising * utility(stake, spite, mine, tree.bid[branch])
                    answered += larger(giving_up, load(values, tree.arrival[branch] * LANES))
                for arrival in range(arrivals[node], arrivals[node + 1]):
                    if bids[arrival] >= max(mine, 1):
                        break
                    value = answered + passing * utility(stake, spite, mine, bids[arrival])
                    store(values, arrival * LANES, larger(value, load(values, arrival * LANES)))

        store(total[0], at, answered + larger(load(values, DEFERRED * LANES), 0.0))
        store(total[1], at, load(values, ROOT * LANES))
