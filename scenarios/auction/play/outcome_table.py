"""What each auction means for one bidder, worked out once however often that auction recurs.

A *case* is an auction that has been held: the same starter, and the same answers. Its *notes* are
what the bidder came across in it: observations for a learner, and moves for a bid-by-bid agent.
They are wanted only now and then, so until then the table just counts how often each case recurs.
"""

import numpy as np

from ...compiled import Floats, Floats2, Ints, Record, inline
from ...compiled.simd import LANES, load, store, zeros
from ...fleet import AHEAD

AUCTIONS, UTILITY, PROFIT, WINS, REVENUE, ESCALATIONS, REWARD, LAST = 0, 2, 4, 5, 6, 7, 8, 9
"""The columns of `results`. The first two have a column for when another started, then one for
when the bidder did."""

PLAYS = LANES
"""A tally begins with the sums of the results before REWARD. From here on, each arm has a row for
its plays in the auctions that another started, then one for those that the bidder started."""

_MOST_NOTES_PER_CASE = 100


class RecentRounds(Record):
    """The latest rounds, each at its number modulo AHEAD."""

    cases: Ints
    starters: Ints

    @classmethod
    def blank(cls) -> "RecentRounds":
        return cls(cases=np.zeros(AHEAD, np.int32), starters=np.zeros(AHEAD, np.int32))


class OutcomeTable(Record):
    kept: int = 0
    """How many cases it keeps. The next is the *draft*, which each new auction overwrites."""
    results: Floats2
    notes: Ints
    rewards: Floats
    """Each note's number and, for an observation, its reward."""
    room: int
    """How many notes it keeps. Beyond those there is space for the longest draft."""
    bounds: Ints
    """Where each case's notes begin."""
    times: Ints
    """How often each case has come since it was last read."""
    stack: Ints
    waiting: int = 0
    """The cases that have recurred since they were last read, and their number."""
    counted: int = 0
    """How many rounds the tally covers."""
    pooled: float = 0.0
    """Their rewards, since the agent was last told."""
    tally: Floats
    history: Floats2
    """The tally at each checkpoint."""

    @classmethod
    def blank(cls, cases: int, budget: int, arms: int, checkpoints: int) -> "OutcomeTable":
        room = cases * min(4 + budget // 5, _MOST_NOTES_PER_CASE)
        notes, rows = room + budget + 3, PLAYS + 2 * arms
        bounds, times, stack = np.zeros((3, cases + 2), np.int32)
        return cls(
            room=room,
            results=np.empty((cases + 1, LAST + 1)),
            notes=np.empty(notes, np.int32),
            rewards=np.empty(notes),
            bounds=bounds,
            times=times,
            stack=stack,
            tally=np.zeros(rows),
            history=zeros(rows, checkpoints),
        )

    @inline
    def span(self, case: int) -> tuple[int, int]:
        """Where a case's notes lie."""
        row = np.uint32(case)
        return self.bounds[row], self.bounds[row + 1]

    @inline
    def start_draft(self) -> None:
        self.bounds[np.uint32(self.kept + 1)] = self.span(self.kept)[0]

    @inline
    def note(self, number: int, reward: float) -> None:
        end = np.uint32(self.span(self.kept)[1])
        self.notes[end], self.rewards[end] = number, reward
        self.bounds[np.uint32(self.kept + 1)] += 1

    @inline
    def can_keep(self) -> bool:
        """Whether the draft could be kept."""
        return self.kept < len(self.results) - 1 and self.span(self.kept)[1] <= self.room

    @inline
    def count(self, recent: RecentRounds, plan: Ints, seat: int, until: int) -> None:
        """Bring the tally up to a round, in the order in which the rounds were played."""
        tally, times = self.tally, self.times
        sums, pooled, waiting = load(tally, 0), self.pooled, self.waiting
        for played in range(self.counted, until):
            case = np.uint32(recent.cases[played % AHEAD])
            started = recent.starters[played % AHEAD] == seat
            sums += load(self.results[case], 0)
            pooled += self.results[case, REWARD]
            tally[np.uint32(PLAYS + 2 * planned(plan, played) + started)] += 1
            before = times[case]
            times[case], self.stack[np.uint32(waiting)] = before + 1, case
            waiting += before == 0
        store(tally, 0, sums)
        self.counted, self.pooled, self.waiting = until, pooled, waiting

    @inline
    def take(self) -> tuple[int, int]:
        """A case that is waiting to be read, and how often it has come since it last was."""
        self.waiting -= 1
        case = np.uint32(self.stack[np.uint32(self.waiting)])
        times, self.times[case] = self.times[case], 0
        return int(case), times


@inline
def planned(plan: Ints, played: int) -> int:
    """The arm for the round after so many. A plan has AHEAD arms, or one for every round."""
    return int(plan[np.uint64(played & (len(plan) - 1))])
