"""The Nash gap by simulation, where noise or a third bidder rules out the exact one.

Each seat's options are tried on the same random draws of the order of play, the slips, and the
others' time-averaged strategies. The best of several noisy means is a little too high, so the gap
is an estimate. In any one draw most options play alike, and those share one auction.
"""

from collections.abc import Sequence

import numpy as np

from ...compiled import Bits2, Floats, Floats2, Ints, Longs, Record, Stream, inline, kernel, outline
from ...compiled.simd import zeros
from ...compiled.vectors import add_to, bit_rows, has
from ..play.bid_frequencies import BID, NEXT, BidFrequencies
from ..play.outcome_table import PLAYS
from ..play.series import Series
from ..rules import ArmPlayer, AuctionState
from ..tree import BidTree

_DRAWS, _LAST_DRAWS = 200, 2_000
_ALL, _UNTRIED, _ALIKE = range(3)


class EmpiricalPlayer(ArmPlayer):
    """Plays as a bidder has played so far: by its mix of arms, or by its bid frequencies."""

    spite: float
    plays: Floats2
    frequencies: BidFrequencies
    by_frequency: bool
    checkpoint: int = 0
    asked: int = 0
    unobserved: bool = False
    """Whether it met a situation that the bidder never did."""
    options: BidTree
    options_leave_tree: bool
    option: int = -1
    """The one that it plays in place of all that, if any."""
    sets: Bits2
    """All its options, those yet to be tried, and those that have played as this one has."""
    staying: Floats
    deviating: Floats2
    """Its mean utility by checkpoint: as it plays, and with each option."""

    @inline
    def draw_arm(self, rounds: int) -> None:
        rest, self.arm = self.stream.uniform() * rounds, 0
        for row in range(len(self.plays) - 2):
            rest -= self.plays[row, self.checkpoint]
            self.arm += (rest >= 0) & row

    @inline
    def follow_option(self, theirs: int) -> int:
        options, alike, node = self.options, self.sets[_ALIKE], self.node
        if self.options_leave_tree:
            bid = options.look_up(self.option, self.last, theirs)
            options.narrow(alike, self.last, theirs, bid)
        else:
            bid, self.node = options.follow(node, theirs, self.option)
            for word in range(len(alike)):
                alike[word] &= options.answering(node, theirs, bid, word)
        return bid

    @inline
    def answer(self, theirs: int, may_defer: bool) -> int:
        if self.option >= 0:
            return self.tremble(self.follow_option(theirs), theirs)
        if not self.by_frequency:
            return self.tremble(self.follow(theirs), theirs)
        moves, counts = self.frequencies.moves, self.frequencies.history
        move = self.frequencies.situation(
            self.frequencies.stance(self.last, self.asked, may_defer), theirs
        )
        self.asked, bid, seen = 1, theirs, 0.0
        while move:
            seen += counts[move, self.checkpoint]
            if self.stream.uniform() * seen < counts[move, self.checkpoint]:
                bid = moves[move, BID]
            move = moves[move, NEXT]
        self.unobserved |= seen == 0
        return self.tremble(bid, theirs)


class _Trial(Record):
    auction: AuctionState
    players: tuple[EmpiricalPlayer, ...]
    stream: Stream
    seating: Ints
    rounds: Longs
    seed: int

    @outline
    def hold(self, luck: int) -> bool:
        """Hold an auction from this state of the stream. True if anyone met an unseen situation."""
        players, unobserved, self.stream.state = self.players, False, luck
        self.auction.hold(players)
        for seat in range(len(players)):
            unobserved |= players[seat].unobserved != 0
            players[seat].unobserved = players[seat].asked = False
        return unobserved

    @inline
    def deviate(self, seat: int, luck: int, checkpoint: int, draws: int) -> None:
        me = self.players[seat]
        untried, alike = me.sets[_UNTRIED], me.sets[_ALIKE]
        for word in range(len(untried)):
            untried[word] = me.sets[_ALL, word]
        for option in range(me.options.arms):
            if has(untried, option):
                me.option = option
                for word in range(len(untried)):
                    alike[word] = untried[word]
                unobserved = self.hold(luck)
                worth = (
                    -np.inf if unobserved else self.auction.utility(self.players, seat, me.spite)
                )
                add_to(me.deviating[checkpoint], alike, worth / draws)
                for word in range(len(untried)):
                    untried[word] &= ~alike[word]
        me.option = -1


def sampled_gains(
    series: Series, options: Sequence[BidTree], rounds: Longs, leaves_tree: bool
) -> Floats2:
    """What each seat would gain by its best option, at each checkpoint."""
    stream = Stream(state=0)
    players = tuple(
        EmpiricalPlayer(
            tree=bidder.tree,
            budget=bidder.tree.budget,
            noise=bidder.noise,
            leaves_tree=bidder.leaves_tree,
            stream=stream,
            spite=bidder.spite,
            plays=bidder.cases.history[PLAYS:],
            frequencies=bidder.frequencies,
            by_frequency=bool(bidder.hooks.on_bid),
            options=tree,
            options_leave_tree=leaves_tree,
            sets=bit_rows(np.ones((3, tree.arms), np.bool_)),
            staying=np.zeros(len(rounds)),
            deviating=zeros(len(rounds), tree.arms),
        )
        for bidder, tree in zip(series.bidders, options, strict=True)
    )
    budget = max(me.budget for me in players)
    auction = series.auction.twin(budget)
    seating, seed = series.seating, series.seed
    _try(
        _Trial(
            auction=auction,
            players=players,
            stream=stream,
            seating=seating,
            rounds=rounds,
            seed=seed,
        )
    )
    gains = [me.deviating[:, : me.options.arms].max(axis=1) - me.staying for me in players]
    return np.array(gains).clip(min=0)


@kernel
def _try(trial: _Trial) -> None:
    auction, players, stream = trial.auction, trial.players, trial.stream
    for checkpoint in range(len(trial.rounds)):
        most = _LAST_DRAWS if checkpoint == len(trial.rounds) - 1 else _DRAWS
        draws = min(most, 20 + 4 * trial.rounds[checkpoint])
        for draw in range(draws):
            stream.state = trial.seed ^ (checkpoint * _LAST_DRAWS + draw) << 32
            auction.shuffle(trial.seating, stream)
            for seat in trial.seating:
                players[seat].checkpoint = checkpoint
                players[seat].draw_arm(trial.rounds[checkpoint])
            luck = stream.state
            trial.hold(luck)
            for seat in range(len(players)):
                worth = auction.utility(players, seat, players[seat].spite)
                players[seat].staying[checkpoint] += worth / draws
            for seat in range(len(players)):
                trial.deviate(seat, luck, checkpoint, draws)
