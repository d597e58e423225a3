"""One seat of a repeated auction: its agent, what it is told, and its tallies."""

import numpy as np

from ..compiled import Floats, Floats2, Record, inline
from ..compiled.lanes import zeros
from ..fleet import Hooks
from .game import DollarAuction
from .habits import Habits
from .rules import Cursor, profit, utility
from .side_information import NONE, Informant
from .tree import ROOT

AUCTIONS, PROFIT, WINS, REVENUE, ESCALATIONS, PLAYS = 0, 2, 4, 5, 6, 7
"""Rows of a bidder's tally. The first two, and each arm's plays, have a row for the auctions that
the opponent started, then one for those that the bidder started."""

_OUT = -1
_NO_HABITS = Habits.blank(1, 1)


class Bidder(Record):
    stake: int
    spite: float
    lowest: float
    scale: float
    """A reward is (utility − lowest) × scale."""
    hooks: Hooks
    cursor: Cursor
    informant: Informant
    informed: bool
    """Whether the informant follows each auction."""
    habits: Habits
    stance: int = 0
    tally: Floats
    history: Floats2
    """The tally at each checkpoint."""

    @classmethod
    def of(
        cls, game: DollarAuction, spite: float, hooks: Hooks, informant: Informant, checkpoints: int
    ) -> "Bidder":
        lowest, highest = game.utility_range(spite)
        rows = PLAYS + 2 * informant.tree.arms
        return cls(
            stake=game.stake,
            spite=spite,
            lowest=lowest,
            scale=1 / (highest - lowest),
            hooks=hooks,
            cursor=Cursor(tree=informant.tree),
            informant=informant,
            informed=informant.rule != NONE and hooks.on_learn != 0 and hooks.on_bid == 0,
            habits=Habits.blank(game.budget, checkpoints) if hooks.on_bid else _NO_HABITS,
            tally=np.zeros(rows),
            history=zeros(rows, checkpoints),
        )

    @inline
    def reward(self, mine: int, theirs: int) -> float:
        return (utility(self.stake, self.spite, mine, theirs) - self.lowest) * self.scale

    @inline
    def prepare(self) -> bool:
        """Choose an arm for the next auction. False if the agent failed."""
        if not self.hooks.choose():
            return False
        self.cursor.arm = self.hooks.fleet.chosen[0]
        self.cursor.node = ROOT
        self.stance = 0
        return True

    @inline
    def answer(self, mine: int, theirs: int, opening: bool) -> int:
        if self.hooks.on_bid:
            bid = self.hooks.bid(mine, theirs)
            if theirs <= bid <= self.habits.budget:
                self.habits.note(self.habits.opening() if opening else self.stance, theirs, bid)
                self.stance = bid if bid else self.habits.deferred()
            return bid
        node = self.cursor.node
        bid = self.cursor.answer(mine, theirs, opening)
        if self.informed and not opening:
            self.informant.see_passes(node, theirs, self.reward(mine, theirs))
            self.cursor.node = _OUT if bid == theirs else self.cursor.node
        return bid

    @inline
    def settle(self, started: bool, mine: int, theirs: int) -> bool:
        """Count an auction's result, and let the agent learn. False if the agent failed."""
        tally, earned = self.tally, profit(self.stake, mine, theirs)
        tally[AUCTIONS + started] += 1
        tally[PROFIT + started] += earned
        tally[WINS] += mine > theirs
        tally[REVENUE] += mine
        tally[ESCALATIONS] += max(mine, theirs) > self.stake
        tally[np.uint32(PLAYS + 2 * self.cursor.arm + started)] += 1
        if self.hooks.on_learn:
            outcomes, reward = self.hooks.fleet.outcomes, self.reward(mine, theirs)
            outcomes.payoff[0], outcomes.reward[0], outcomes.loss[0] = earned, reward, 1 - reward
            if self.informed and self.cursor.node != _OUT:
                self.informant.see_ending(self.cursor.node, reward)
            outcomes.bounds[1] = self.informant.tell(self.cursor.arm, reward, self.reward(0, 0))
        return self.hooks.learn()

    @inline
    def snapshot(self, checkpoint: int) -> None:
        for row in range(len(self.tally)):
            self.history[row, checkpoint] = self.tally[row]
        if self.hooks.on_bid:
            for move in range(self.habits.used):
                self.habits.history[move, checkpoint] = self.habits.counts[move]
