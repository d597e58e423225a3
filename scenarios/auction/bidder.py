"""One seat of a repeated auction: its agent, what it is told, and its tallies."""

import numpy as np

from ..compiled import Floats, Floats2, Stream, inline
from ..compiled.lanes import zeros
from ..fleet import Hooks
from .game import DollarAuction
from .habits import Habits
from .rules import Cursor, Floor, utility
from .side_information import NONE, Informant

AUCTIONS, UTILITY, PROFIT, WINS, REVENUE, ESCALATIONS, PLAYS = 0, 2, 4, 5, 6, 7, 8
"""Rows of a bidder's tally. The first two, and each arm's plays, have a row for the auctions that
another started, then one for those that the bidder started."""

_NO_HABITS = Habits.blank(1, 1)
_PASSED = -1


class Bidder(Cursor):
    stake: int
    spite: float
    lowest: float
    scale: float
    """A reward is (utility − lowest) × scale."""
    hooks: Hooks
    informant: Informant
    informed: bool
    """Whether the informant follows each auction."""
    pooled: float = 0.0
    """The rewards that the agent has yet to be told of."""
    withdrawn: bool = False
    """Whether it has met a bid that its purse can't cover, which takes it out of this auction."""
    habits: Habits
    stance: int = 0
    tally: Floats
    history: Floats2
    """The tally at each checkpoint."""

    @classmethod
    def of(
        cls,
        game: DollarAuction,
        spite: float,
        hooks: Hooks,
        informant: Informant,
        checkpoints: int,
        dice: Stream,
    ) -> "Bidder":
        lowest, highest = game.utility_range(spite)
        tree, rows = informant.tree, PLAYS + 2 * informant.tree.arms
        return cls(
            tree=tree,
            budget=tree.budget,
            noise=game.noise,
            dice=dice,
            stake=game.stake,
            spite=spite,
            lowest=lowest,
            scale=1 / (highest - lowest),
            hooks=hooks,
            informant=informant,
            informed=informant.rule != NONE and hooks.on_learn != 0 and hooks.on_bid == 0,
            habits=Habits.blank(tree.budget, checkpoints) if hooks.on_bid else _NO_HABITS,
            tally=np.zeros(rows),
            history=zeros(rows, checkpoints),
        )

    @inline
    def reward(self, worth: float, paid: int) -> float:
        return (worth - self.hooks.fleet.price * paid - self.lowest) * self.scale

    @inline
    def prepare(self) -> bool:
        """Choose an arm for the next auction. False if the agent failed."""
        chose = self.hooks.choose()
        self.arm, self.stance, self.withdrawn = self.hooks.fleet.chosen[0], 0, False
        self.budget = min(self.tree.budget, self.hooks.fleet.purse)
        return chose

    @inline
    def answer(self, theirs: int, may_defer: bool) -> int:
        if self.withdrawn:
            return theirs
        if self.hooks.on_bid:
            bid = self.hooks.bid(self.last, theirs)
            if not theirs <= bid <= self.tree.budget:
                return -1
            self.habits.note(self.habits.stance(self.last, self.stance, may_defer), theirs, bid)
            self.stance = 1
        else:
            node, bid = self.node, self.follow(theirs)
            if self.informed and not may_defer and self.tree.has_passes(node, theirs):
                worth = utility(self.stake, self.spite, self.last, theirs)
                self.informant.see_passes(node, theirs, self.reward(worth, self.last))
                self.node = _PASSED if bid == theirs else self.node
        if bid > self.budget:
            self.withdrawn = True
            return theirs
        return self.tremble(bid, theirs)

    @inline
    def settle(self, floor: Floor, started: bool, worth: float) -> bool:
        """Count an auction's result, and let the agent learn. False if the agent failed."""
        tally, fleet = self.tally, self.hooks.fleet
        won, paid = floor.wins(self.last), floor.payment(self.last)
        fleet.won, fleet.paid, fleet.purse = won, paid, fleet.purse - paid
        tally[AUCTIONS + started] += 1
        tally[UTILITY + started] += worth
        tally[PROFIT] += self.stake * won - paid
        tally[WINS] += won
        tally[REVENUE] += paid
        tally[ESCALATIONS] += floor.highest > self.stake
        tally[np.uint32(PLAYS + 2 * self.arm + started)] += 1
        fleet.round += 1
        if not self.hooks.on_learn:
            return True
        reward = self.reward(worth, paid)
        if self.informed and self.node != _PASSED:
            self.informant.see_ending(self.node, reward)
        self.pooled += reward
        if fleet.round < fleet.due and self.informant.has_room() and not fleet.tips.chance:
            return True
        outcomes = fleet.outcomes
        outcomes.payoff[0] = self.stake * won - paid
        outcomes.reward[0], outcomes.loss[0], self.pooled = self.pooled, 1 - reward, 0.0
        if not self.hooks.on_bid:
            outcomes.bounds[1] = self.informant.tell(self.arm, reward, self.reward(0.0, 0))
        return self.hooks.learn()

    @inline
    def consult(self, rival: int, starter: int) -> None:
        """Ask the oracle about each arm, against the arm that the rival chose."""
        tips, finals = self.hooks.fleet.tips, self.informant.finals
        tips.count = 0
        for arm in range(self.tree.arms):
            theirs, mine = finals[rival, arm, starter, 0], finals[rival, arm, starter, 1]
            tips.arms[np.uint32(tips.count)] = arm
            worth = utility(self.stake, self.spite, mine, theirs)
            tips.reward[np.uint32(tips.count)] = self.reward(worth, mine)
            tips.count += self.dice.uniform() < tips.chance

    @inline
    def snapshot(self, checkpoint: int) -> None:
        for row in range(len(self.tally)):
            self.history[row, checkpoint] = self.tally[row]
        if self.hooks.on_bid:
            for move in range(self.habits.used):
                self.habits.history[move, checkpoint] = self.habits.counts[move]
