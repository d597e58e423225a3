"""What an auction tells a learner about the arms that it did not play."""

import numpy as np

from ..base import SideInformation
from ..compiled import Bits2, Record, Shorts4, inline
from ..compiled.vectors import bit_rows, has
from ..fleet import Sightings
from .arms import ArmSet
from .tree import BidTree

NONE, PREFIX, TRACE = range(3)

_NO_FINALS = np.zeros((1, 1, 2, 2), np.int16)


class Informant(Record):
    """Collects one auction's sightings as its learner bids.

    The *trace* reveals every arm that bids as the played arm does until it passes; its witnesses
    are the arms that would have come as far. The *prefix* rule keeps only those that the prefix
    graph allows, each with its witnesses in that graph.
    """

    rule: int
    tree: BidTree
    traced: Sightings
    count: int = 0
    told: Sightings
    """What the learner gets. Under the trace rule this is `traced`."""
    witnesses: Bits2
    """Under the prefix rule, each arm's witnesses."""
    idle: Bits2
    """Under the prefix rule, the one set of arms that are revealed by every arm."""

    finals: Shorts4 = _NO_FINALS
    """For the oracle: the last bids, by the rival's arm, the learner's, starter and player."""

    @classmethod
    def of(cls, arms: ArmSet, rule: SideInformation, spiteful: bool) -> "Informant":
        told = traced = Sightings.blank(min(len(arms), arms.budget) + 1, len(arms))
        witnesses = idle = traced.arms
        if rule == "prefix":
            told = Sightings.blank(len(arms), len(arms))
            graph = arms.exploration(spiteful)
            witnesses, idle = graph.witnesses, bit_rows(graph.idle[None])
        number = {"prefix": PREFIX, "trace": TRACE}.get(rule, NONE)
        return cls(
            rule=number, tree=arms.tree, traced=traced, told=told, witnesses=witnesses, idle=idle
        )

    @inline
    def see_passes(self, node: int, theirs: int, reward: float) -> None:
        """The arms at a node that pass at this bid would have earned this reward."""
        members, traced, index = self.tree.members, self.traced, np.uint32(self.count)
        first, last = self.tree.branches(node, theirs)
        for word in range(members.shape[1]):
            passing = traced.witnesses[index, word] = members[np.uint32(node), word]
            for branch in range(first, last):
                passing &= ~members[np.uint32(self.tree.child[np.uint32(branch)]), word]
            traced.arms[index, word] = passing
        traced.reward[index], traced.loss[index] = reward, 1 - reward
        self.count += 1

    @inline
    def see_ending(self, node: int, reward: float) -> None:
        """The arms at a node stayed to the end, and would have earned what the played arm did."""
        members, traced, index = self.tree.members, self.traced, np.uint32(self.count)
        for word in range(members.shape[1]):
            traced.arms[index, word] = members[np.uint32(node), word]
            traced.witnesses[index, word] = members[np.uint32(node), word]
        traced.reward[index], traced.loss[index] = reward, 1 - reward
        self.count += 1

    @inline
    def tell(self, played: int, reward: float, idle_reward: float) -> int:
        """Finish the auction's sightings, and return how many there are."""
        count, self.count = self.count, 0
        if self.rule == TRACE:
            return count
        if self.rule == NONE:
            self.told.single(0, played, reward)
            return 1
        told = 0
        for arm in range(self.tree.arms):
            if has(self.witnesses[arm], played):
                known = idle_reward
                if not has(self.idle[0], arm):
                    for index in range(count):
                        if has(self.traced.arms[index], arm):
                            known = self.traced.reward[index]
                self.told.single(told, arm, known)
                for word in range(self.witnesses.shape[1]):
                    self.told.witnesses[told, word] = self.witnesses[arm, word]
                told += 1
        return told
