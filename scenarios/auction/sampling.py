"""The Nash gap by simulation, where noise or a third bidder rules out the exact one.

Each seat's options are tried on the same random draws of the order of play, the slips, and the
others' time-averaged strategies. The best of several noisy means is a little too high, so the gap
is an estimate.
"""

from collections.abc import Sequence

import numpy as np

from ..compiled import Floats, Floats2, Ints, Longs, Record, Stream, inline, kernel
from .bidder import Bidder
from .casebook import PLAYS
from .habits import BID, NEXT, Habits
from .rules import Cursor, Floor
from .tree import BidTree

_DRAWS, _LAST_DRAWS = 200, 2_000


class StandIn(Cursor):
    """Plays as a bidder has played so far: by its mix of arms, or by its habits."""

    plays: Floats2
    habits: Habits
    by_habit: bool
    checkpoint: int = 0
    asked: int = 0
    stumped: bool = False
    """Whether it met a situation that the bidder never did."""

    @inline
    def draw_arm(self, rounds: int) -> None:
        rest, self.arm, self.asked = self.dice.uniform() * rounds, 0, 0
        for row in range(len(self.plays) - 2):
            rest -= self.plays[row, self.checkpoint]
            self.arm += (rest >= 0) & row

    @inline
    def answer(self, theirs: int, may_defer: bool) -> int:
        if not self.by_habit:
            return self.tremble(self.follow(theirs), theirs)
        moves, counts = self.habits.moves, self.habits.history
        move = self.habits.situation(self.habits.stance(self.last, self.asked, may_defer), theirs)
        self.asked, bid, seen = 1, theirs, 0.0
        while move:
            seen += counts[move, self.checkpoint]
            if self.dice.uniform() * seen < counts[move, self.checkpoint]:
                bid = moves[move, BID]
            move = moves[move, NEXT]
        self.stumped |= seen == 0
        return self.tremble(bid, theirs)


class _Trial(Record):
    floor: Floor
    players: tuple[StandIn, ...]
    seating: Ints
    rounds: Longs
    seed: int


def sampled_gains(
    floor: Floor,
    bidders: Sequence[Bidder],
    options: Sequence[BidTree],
    seating: Ints,
    rounds: Longs,
    seed: int,
) -> Floats2:
    """What each seat would gain by its best option, at each checkpoint."""
    dice, gains = Stream(state=0), np.zeros((len(bidders), len(rounds)))

    def stand_in(bidder: Bidder, tree: BidTree, by_habit: bool) -> StandIn:
        return StandIn(
            tree=tree,
            budget=tree.budget,
            noise=bidder.noise,
            dice=dice,
            plays=bidder.cases.history[PLAYS:],
            habits=bidder.habits,
            by_habit=by_habit,
        )

    staying = [stand_in(each, each.tree, bool(each.hooks.on_bid)) for each in bidders]
    for seat, (bidder, tree) in enumerate(zip(bidders, options, strict=True)):
        values = []
        for me, arms in ((staying[seat], 0), (stand_in(bidder, tree, False), tree.arms)):
            players = (*staying[:seat], me, *staying[seat + 1 :])
            trial = _Trial(floor=floor, players=players, seating=seating, rounds=rounds, seed=seed)
            totals = np.zeros((len(rounds), max(arms, 1)))
            _try(trial, seat, bidder.spite, arms > 0, totals.reshape(-1))
            values.append(totals.max(axis=1))
        gains[seat] = (values[1] - values[0]).clip(min=0)
    return gains


@kernel
def _try(trial: _Trial, seat: int, spite: float, deviating: bool, means: Floats) -> None:
    """Add up the seat's utility: as it plays or, if deviating, with each of its arms."""
    floor, players, dice = trial.floor, trial.players, trial.players[0].dice
    arms = len(means) // len(trial.rounds)
    for checkpoint in range(len(trial.rounds)):
        most = _LAST_DRAWS if checkpoint == len(trial.rounds) - 1 else _DRAWS
        draws = min(most, 20 + 4 * trial.rounds[checkpoint])
        for draw in range(draws):
            dice.state = trial.seed ^ (checkpoint * _LAST_DRAWS + draw) << 32
            floor.shuffle(trial.seating, dice)
            for each in trial.seating:
                players[each].checkpoint = checkpoint
                players[each].draw_arm(trial.rounds[checkpoint])
            state = dice.state
            for arm in range(arms):
                dice.state, stumped = state, False
                players[seat].arm = arm if deviating else players[seat].arm
                floor.hold(players)
                for each in range(len(players)):
                    stumped |= players[each].stumped != 0
                    players[each].stumped = players[each].asked = False
                worth = -np.inf if stumped and deviating else floor.utility(players, seat, spite)
                means[checkpoint * arms + arm] += worth / draws
