"""The wire between a game and the learners of one seat.

A seat is a fleet of learners that each learn alone; a bidder is a fleet of one. The learners write
the arms they chose, and the game writes what came of them. Results are kept by *slot*, so that all
the drivers on one route share one entry.
"""

from typing import NamedTuple

import numpy as np

from .compiled import Bits2, Floats, Ints, Longs, Record, Stream, call, inline
from .compiled.heartbeat import HEARTBEAT, Heartbeat
from .compiled.simd import padded

AHEAD = 64
"""The most rounds that a game plays without a seat's agent."""

_NOTHING = np.zeros(0)
_NO_ARMS = np.zeros(0, np.int32)


class Observations(Record):
    """Side information. An observation is a set of arms that would have earned one known reward."""

    arms: Bits2
    revealed_by: Bits2
    """The arms whose play would have revealed the same."""
    reward: Floats
    loss: Floats
    share: Floats
    """How many rounds it sums, or 0 for a correction to the round's other observations."""

    @classmethod
    def blank(cls, capacity: int, arms: int) -> "Observations":
        sets = np.zeros((2, capacity, -(-arms // 64)), np.uint64)
        numbers = np.ones((3, capacity))
        return cls(
            arms=sets[0], revealed_by=sets[1], reward=numbers[0], loss=numbers[1], share=numbers[2]
        )

    @inline
    def single(self, index: int, arm: int, reward: float) -> None:
        """Write the observation of one arm, which only that arm reveals."""
        for word in range(self.arms.shape[1]):
            bit = np.uint64(word == arm >> 6) << np.uint64(arm & 63)
            self.arms[index, word] = self.revealed_by[index, word] = bit
        self.reward[index], self.loss[index] = reward, 1 - reward


class OracleFeedback(Record):
    """What an oracle revealed in the last round, to a fleet of one."""

    chance: float
    """With which it reveals each arm. 0 if there is no oracle."""
    count: int = 0
    arms: Ints
    reward: Floats
    scratch: Bits2

    @classmethod
    def blank(cls, chance: float, arms: int) -> "OracleFeedback":
        scratch = np.zeros((1, -(-arms // 64)), np.uint64)
        return cls(
            chance=chance, arms=np.zeros(arms, np.int32), reward=np.zeros(arms), scratch=scratch
        )


class Feedback(NamedTuple):
    """What one learner sees of a round. Its observations are those from `first` up to `last`."""

    arm: int
    payoff: float
    """In the game's own units."""
    reward: float
    """The learner's utility, scaled to [0, 1]."""
    loss: float
    """Minus its utility, as a cost: in a network's own units, and 1 − reward in an auction."""
    observations: Observations
    first: int
    last: int


class Outcomes(Record):
    """The last round's results, by slot."""

    slot: Ints
    """Each learner's first slot."""
    stride: int
    """1 where each arm has its own slot, and 0 where a learner's arms share one."""
    payoff: Floats
    reward: Floats
    loss: Floats
    observations: Observations
    bounds: Ints
    """Where each slot's observations begin; the next slot's begin where they end."""
    links: Floats = _NOTHING
    """Under feedback by link, every link's cost. A driver is shown those on its own route."""

    @classmethod
    def single(cls, observations: Observations) -> "Outcomes":
        """One slot, for a fleet of one."""
        indexes, numbers = np.zeros(3, np.int32), np.zeros(3)
        return cls(
            slot=indexes[:1],
            stride=0,
            payoff=numbers[:1],
            reward=numbers[1:2],
            loss=numbers[2:],
            observations=observations,
            bounds=indexes[1:],
        )


_NO_ORACLE = OracleFeedback.blank(0.0, 1)


def even_mix(arms: Ints) -> Floats:
    """A padded vector that spreads 1 evenly over each learner's arms."""
    runs = np.column_stack([arms, padded(arms) - arms]).ravel()
    return np.column_stack([1 / arms, np.zeros(len(arms))]).ravel().repeat(runs)


class SeatState(Record):
    """Numbers that a game keeps for each seat, which its agent may read. A game subclasses it."""

    agent_words = 0
    """So many of the first fields are the agent's to set."""


class Fleet(Record):
    """One seat's learners, as a meta-strategy sees them."""

    size: int
    rounds: int
    """The length of the match."""
    round: int = 0
    """How many rounds are over."""
    due: int = 0
    """A learner of traces may set this in `choose`, to say that it needs to hear nothing until so
    many rounds are over. A game may then have it choose for those rounds at once, and pool what it
    sees: in one feedback, rewards are sums, and shares count them."""
    arms: Ints
    """The number of arms of each learner."""
    starts: Longs
    """Where each learner's arms begin in a padded vector over all the fleet's arms."""
    stream: Stream
    chosen: Ints
    taken: Ints
    """The arms that were played. They differ from those chosen only where a driver strays."""
    noise: float = 0.0
    """The chance that it strays, onto any of its routes."""
    outcomes: Outcomes
    oracle: OracleFeedback = _NO_ORACLE
    ahead: Ints = _NO_ARMS
    """If the game allows that, AHEAD places for those arms, each at its round modulo AHEAD."""
    horizon: int = 0
    """How many rounds have their arms chosen."""

    @classmethod
    def of(cls, arms: Ints, rounds: int, seed: int, outcomes: Outcomes) -> "Fleet":
        starts = np.zeros(len(arms) + 1, np.int64)
        padded(arms).cumsum(out=starts[1:])
        chosen = np.zeros(len(arms), np.int32)
        return cls(
            size=len(arms),
            rounds=rounds,
            arms=arms,
            starts=starts,
            stream=Stream(state=seed),
            chosen=chosen,
            taken=chosen,
            outcomes=outcomes,
        )

    @property
    def width(self) -> int:
        """The length of a padded vector over all the fleet's arms."""
        return int(self.starts[-1])

    @inline
    def feedback(self, learner: int) -> Feedback:
        outcomes = self.outcomes
        arm = self.taken[learner]
        slot = np.uint32(outcomes.slot[learner] + outcomes.stride * arm)
        return Feedback(
            arm,
            outcomes.payoff[slot],
            outcomes.reward[slot],
            outcomes.loss[slot],
            outcomes.observations,
            np.uint32(outcomes.bounds[slot]),  # type: ignore[arg-type]
            np.uint32(outcomes.bounds[slot + 1]),  # type: ignore[arg-type]
        )


class Hooks(Record):
    """How a game calls a seat's agent. An address of 0 means that it has no such hook.

    An agent either chooses arms or, in an auction, answers bid by bid.
    """

    state: Record
    fleet: Fleet
    on_choose: int = 0
    on_learn: int = 0
    on_bid: int = 0
    active_seat: int = 0
    """1 + the seat, if the agent is a plug-in."""
    heartbeat: Heartbeat = HEARTBEAT

    @inline
    def choose(self) -> bool:
        """Have every learner choose an arm. False if the agent failed."""
        return self.on_choose == 0 or self._call(self.on_choose, self.fleet.address, 0) != 0

    @inline
    def learn(self) -> bool:
        """Give every learner its feedback. False if the agent failed."""
        return self.on_learn == 0 or self._call(self.on_learn, self.fleet.address, 0) != 0

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        """The agent's answer at a state of an auction, or -1 if it failed."""
        return self._call(self.on_bid, mine, theirs) - 1

    @inline
    def _call(self, hook: int, first: int, second: int) -> int:
        if self.active_seat:
            self.heartbeat.enter(self.active_seat)
        result = call(hook, self.state.address, first, second)
        if self.active_seat:
            self.heartbeat.leave()
        return result
