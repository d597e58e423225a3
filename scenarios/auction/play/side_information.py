"""What an auction tells a learner about the arms that it did not play."""

import numpy as np

from ...base import InformationRule
from ...compiled import Bits2, Ints, Record, Shorts, Shorts4, inline
from ...compiled.vectors import bit_rows, has
from ...fleet import Hooks, Observations
from ..arms import ArmSet
from ..tree import BidTree

NONE, PREFIX, TRACE, FULL = range(4)

_POOL = 24
_NO_FINALS = np.zeros((0, 1, 2, 2), np.int16)


class SideInformation(Record):
    """Turns the notes of one auction or more into a learner's observations.

    The *trace* reveals every arm that bids as the played arm does until it passes, and so would any
    arm that came as far. The *prefix* rule keeps only what the prefix graph allows.
    """

    rule: int
    tree: BidTree
    traced: Observations
    count: int = 0
    keys: Ints
    places: Shorts
    """Each observation's key, which is a node with a y or its ending; and 1 + each key's place."""
    told: Observations
    """What the learner gets. Under the trace rule this is `traced`."""
    revealed_by: Bits2
    """Under the prefix rule, the arms that reveal each arm."""
    idle: Bits2
    """Under the prefix rule, the one set of arms that are revealed by every arm."""

    finals: Shorts4 = _NO_FINALS
    """For full feedback or the oracle: last bids, by rival's arm, own arm, starter and player."""
    tried: int = 0
    pooled: int = 0
    """Up to which round every arm has been tried, and how many of those rounds are yet untold."""

    @classmethod
    def of(
        cls, arms: ArmSet, rule: InformationRule, spiteful: bool, room: int = 0
    ) -> "SideInformation":
        """`room` is the least number of observations that the learner can be told."""
        tree, number = arms.tree, {"prefix": PREFIX, "trace": TRACE}.get(rule, NONE)
        capacity = 1 if number == NONE else min(len(arms), arms.budget) + 1 + _POOL
        told = traced = Observations.blank(max(capacity, room), len(arms))
        revealed_by = idle = traced.arms
        if rule == "prefix":
            told = Observations.blank(len(arms), len(arms))
            graph = arms.exploration(spiteful)
            revealed_by, idle = graph.revealed_by, bit_rows(graph.idle[None])
        return cls(
            rule=number,
            tree=tree,
            traced=traced,
            keys=np.empty(capacity, np.int32),
            places=np.zeros(len(tree.members) * (tree.budget + 1) * (number != NONE), np.int16),
            told=told,
            revealed_by=revealed_by,
            idle=idle,
        )

    def needs_notes(self, hooks: Hooks) -> bool:
        """Whether each auction must note what it revealed, for the agent with these hooks."""
        return self.rule in (PREFIX, TRACE) and hooks.on_learn != 0 and not hooks.on_bid

    def reveal_all(self) -> None:
        """From now on, tell the learner of every arm."""
        self.rule, told, arms = FULL, self.told, self.tree.arms
        told.arms[:arms], told.revealed_by[:] = (
            bit_rows(np.eye(arms, dtype=np.bool_)),
            ~np.uint64(0),
        )

    @inline
    def passes(self, node: int, theirs: int) -> int:
        """The key for the arms at a node that pass at this bid."""
        return node * (self.tree.budget + 1) + theirs

    @inline
    def ending(self, node: int) -> int:
        """The key for the arms at a node, which stayed to the end as the played arm did."""
        return self.passes(node, self.tree.budget)

    @inline
    def see(self, key: int, reward: float, times: int) -> None:
        """A key's arms would have earned this reward, in so many auctions."""
        traced, index = self.traced, np.uint32(self.places[np.uint32(key)] - 1)
        if not self.places[np.uint32(key)]:
            tree, index = self.tree, np.uint32(self.count)
            self.count += 1
            self.places[np.uint32(key)], self.keys[index] = self.count, key
            node = int(np.uint32(key) // np.uint32(tree.budget + 1))
            theirs = key - node * (tree.budget + 1)
            for word in range(tree.members.shape[1]):
                arms = traced.revealed_by[index, word] = tree.members[np.uint32(node), word]
                if theirs < tree.budget:
                    arms = tree.answering(node, theirs, theirs, word)
                traced.arms[index, word] = arms
            traced.reward[index] = traced.share[index] = 0
        traced.reward[index] += reward * times
        traced.share[index] += times

    @inline
    def is_full(self) -> bool:
        """Whether another auction's observations might not fit beside those that it holds."""
        return self.count >= _POOL

    @inline
    def may_wait(self) -> bool:
        """Whether what it holds can be pooled with the next round."""
        return self.rule != NONE and not self.is_full()

    @inline
    def tell(self, played: int, reward: float, idle_reward: float) -> int:
        """Finish the observations, and return how many there are."""
        count, self.count = self.count, 0
        if self.rule == NONE:
            self.told.single(0, played, reward)
            return 1
        if self.rule == FULL:
            for arm in range(self.tree.arms):
                self.told.share[arm] = self.pooled
                self.told.loss[arm] = self.pooled - self.told.reward[arm]
            self.pooled = 0
            return self.tree.arms
        for held in range(count):
            self.places[np.uint32(self.keys[held])] = 0
            self.traced.loss[held] = self.traced.share[held] - self.traced.reward[held]
        if self.rule == TRACE:
            return count
        told = 0
        for arm in range(self.tree.arms):
            if has(self.revealed_by[arm], played):
                known = idle_reward
                if not has(self.idle[0], arm):
                    for index in range(count):
                        if has(self.traced.arms[index], arm):
                            known = self.traced.reward[index]
                self.told.single(told, arm, known)
                for word in range(self.revealed_by.shape[1]):
                    self.told.revealed_by[told, word] = self.revealed_by[arm, word]
                told += 1
        return told
