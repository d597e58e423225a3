"""What a player could have earned against a bid-by-bid opponent, by its bid frequencies.

A deviation counts only if every answer that it could meet has been seen. Results are utilities per
auction, with a column for each checkpoint.
"""

import numpy as np

from ...compiled import Floats, Floats2, Ints, Longs, Record, inline, kernel
from ...compiled.simd import LANES, larger, load, spread, store
from ..play.bid_frequencies import BID, NEXT, STANCE, THEIRS, BidFrequencies
from ..rules import utility
from ..tree import ROOT, BidTree

_BARRED = 1e200
"""The price of meeting an answer that was never seen."""


class _Estimate(Record):
    """Scratch space. Its arrays of floats hold one block of lanes for each move or stance."""

    frequencies: BidFrequencies
    tree: BidTree
    stake: int
    spite: float
    order: Longs
    """The situations, from the lowest y up."""
    chance: Floats
    unseen: Floats
    """For each situation, 1 at the checkpoints before it arose."""
    reach: Floats
    node: Ints
    """The deviating arm's node in each situation that it reaches, and otherwise -1."""
    values: Floats

    @inline
    def worth(self, mine: int, theirs: int) -> float:
        return utility(self.stake, self.spite, mine, theirs)

    @inline
    def read_chances(self, at: int) -> None:
        moves, history = self.frequencies.moves, self.frequencies.history
        for situation in self.order:
            times, move = spread(0.0), situation
            while move:
                times += load(history[move], at)
                move = moves[move, NEXT]
            store(self.unseen, situation * LANES, larger(1.0 - times, 0.0))
            move = situation
            while move:
                store(self.chance, move * LANES, load(history[move], at) / larger(times, 1.0))
                move = moves[move, NEXT]

    @inline
    def send(self, reach: Floats, stance: int, theirs: int, mine: int, node: int) -> Floats:
        """Put my bid to the opponent with some chance. Returns the utility that is settled now."""
        if mine >= self.frequencies.budget:
            return reach * self.worth(mine, theirs)
        situation = self.frequencies.situation(stance, mine)
        if not situation:
            return reach * -_BARRED
        if self.node[situation] >= 0:
            reach = reach + load(self.reach, situation * LANES)
        store(self.reach, situation * LANES, reach)
        self.node[situation] = node
        return spread(0.0)  # type: ignore[no-any-return]

    @inline
    def arm_value(self, arm: int, leading: Floats) -> Floats:
        """Follow one arm forward through every situation that it can reach."""
        frequencies, moves = self.frequencies, self.frequencies.moves
        bid, node = self.tree.follow(ROOT, 0, arm)
        value = self.send(leading, 0, 0, bid, node)
        value += self.send(1.0 - leading, frequencies.opening(), 0, 0, ROOT)
        for situation in self.order:
            here = self.node[situation]
            if here < 0:
                continue
            self.node[situation] = -1
            stance, mine = moves[situation, STANCE], moves[situation, THEIRS]
            reach, move = load(self.reach, situation * LANES), situation
            value -= reach * load(self.unseen, situation * LANES) * _BARRED
            while move:
                theirs, chance = moves[move, BID], reach * load(self.chance, move * LANES)
                bid = theirs
                if theirs == mine and stance != frequencies.opening():
                    bid = theirs = stance if stance < frequencies.budget else 0
                elif theirs < self.tree.budget:
                    bid, node = self.tree.follow(here, theirs, arm)
                if bid == theirs:
                    value += chance * self.worth(mine, theirs)
                else:
                    value += self.send(chance, theirs or frequencies.deferred(), theirs, bid, node)
                move = moves[move, NEXT]
        return value

    @inline
    def reply_value(self, leading: Floats) -> Floats:
        """Work back from the highest bids. A stance's value is that of my best further bid."""
        frequencies, moves, budget = (
            self.frequencies,
            self.frequencies.moves,
            self.frequencies.budget,
        )
        for stance in range(budget + 2):
            affordable = stance != budget and budget <= self.tree.budget
            knockout = self.worth(budget, stance if stance < budget else 0)
            store(self.values, stance * LANES, spread(knockout if affordable else -_BARRED))
        for index in range(len(self.order) - 1, -1, -1):
            move = situation = self.order[index]
            stance, mine = moves[situation, STANCE], moves[situation, THEIRS]
            value = load(self.unseen, situation * LANES) * -_BARRED
            while move:
                theirs = moves[move, BID]
                outcome = spread(self.worth(mine, theirs))
                if theirs == mine and stance != frequencies.opening():
                    outcome = spread(self.worth(mine, stance if stance < budget else 0))
                elif theirs < budget:
                    further = load(self.values, (theirs or frequencies.deferred()) * LANES)
                    outcome = larger(outcome, further)
                elif theirs < self.tree.budget:
                    outcome = larger(outcome, self.worth(theirs + 1, theirs))
                value += load(self.chance, move * LANES) * outcome
                move = moves[move, NEXT]
            store(self.values, stance * LANES, larger(value, load(self.values, stance * LANES)))
        following = load(self.values, frequencies.opening() * LANES)
        return leading * load(self.values, 0) + (1.0 - leading) * following  # type: ignore[no-any-return]


def estimate_deviations(
    frequencies: BidFrequencies, tree: BidTree, stake: int, spite: float, leading: Floats
) -> Floats2:
    """Two rows: the value of the best arm of `tree`, and of the best reply of all.

    `leading` is the chance that the deviating player starts. A value is hugely negative where no
    deviation can be judged, and NaN if the frequencies are incomplete.
    """
    values = np.full((2, len(leading)), np.nan)
    if not frequencies.full:
        moves = frequencies.moves[: frequencies.used]
        firsts = frequencies.first[moves[:, STANCE] * frequencies.budget + moves[:, THEIRS]]
        situations = (firsts == np.arange(len(moves)))[1:].nonzero()[0] + 1
        chance, unseen, reach = np.empty((3, frequencies.used * LANES))
        estimate = _Estimate(
            frequencies=frequencies,
            tree=tree,
            stake=stake,
            spite=spite,
            order=situations[moves[situations, THEIRS].argsort(kind="stable")].astype(
                np.int64, copy=False
            ),
            chance=chance,
            unseen=unseen,
            reach=reach,
            node=np.full(frequencies.used, -1, np.int32),
            values=np.empty((frequencies.budget + 2) * LANES),
        )
        _estimate(estimate, leading, values)
    return values


@kernel
def _estimate(estimate: _Estimate, leading: Floats, values: Floats2) -> None:
    for at in range(0, len(leading), LANES):
        estimate.read_chances(at)
        best = spread(-np.inf)
        for arm in range(estimate.tree.arms):
            best = larger(estimate.arm_value(arm, load(leading, at)), best)
        store(values[0], at, best)
        store(values[1], at, estimate.reply_value(load(leading, at)))
