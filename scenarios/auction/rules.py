"""The rules of one dollar auction, for two bidders or more.

The players are asked in turn, each for a bid above the highest so far. Until somebody bids, a
player that declines only defers; after that, it is out for good. The auction ends when all have
declined to open, or when nobody is left who will and can top the highest bid. That bid takes the
stake. The two highest bids are paid or, under the other rule, all of them. With *re-entry*, each
new bid brings back all who are out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compiled import Ints, Record, Shorts, Shorts4, Stream, inline, kernel
from .tree import ROOT, BidTree

_NO_STREAM = Stream(state=0)


class ArmPlayer(Record):
    """A player in an auction, which follows one arm through its bid tree."""

    tree: BidTree
    budget: int
    """The most that it can bid in this auction."""
    arm: int = 0
    node: int = ROOT
    last: int = 0
    """Its last bid."""
    out: bool = False
    leaves_tree: bool = False
    """Whether it looks each answer up, which works at any state, and keeps no node."""
    noise: float = 0.0
    stream: Stream = _NO_STREAM

    @inline
    def answer(self, theirs: int, may_defer: bool) -> int:
        return self.tremble(self.follow(theirs), theirs)

    @inline
    def follow(self, theirs: int) -> int:
        if self.leaves_tree:
            return self.tree.look_up(self.arm, self.last, theirs)
        bid, self.node = self.tree.follow(self.node, theirs, self.arm)
        return bid

    @inline
    def tremble(self, bid: int, theirs: int) -> int:
        """With noise, a bid may slip into a pass, and a pass into the least raise."""
        if self.noise and self.stream.uniform() < self.noise:
            return theirs + (bid == theirs)
        return bid


@inline
def payment(bid: int, second: int, all_pay: bool) -> int:
    """What a last bid costs, given the second highest."""
    return bid if all_pay or bid >= second else 0


class AuctionState(Record):
    """Where an auction is held: the order of play, and what has happened so far."""

    stake: int
    all_pay: bool
    reentry: bool
    order: Ints
    """The seats, from the starter on."""
    keeps_order: bool
    length: int = 0
    seats: Shorts
    answers: Shorts
    """Who answered, and what, in turn. A pass repeats the highest bid."""
    highest: int = 0
    second: int = 0
    revenue: int = 0

    @classmethod
    def of(
        cls,
        stake: int,
        budget: int,
        players: int = 2,
        all_pay: bool = False,
        reentry: bool = False,
        order: Sequence[int] = (),
    ) -> "AuctionState":
        """With an `order`, every auction has that one."""
        longest = budget * (players - 1 if reentry else 1) + 2 * players
        seats, answers = np.zeros((2, longest), np.int16)
        return cls(
            stake=stake,
            all_pay=all_pay,
            reentry=reentry,
            order=np.array(order or range(players), np.int32),
            keeps_order=bool(order),
            seats=seats,
            answers=answers,
        )

    def twin(self, budget: int) -> "AuctionState":
        """Another with the same rules."""
        order = self.order.tolist() * self.keeps_order
        return self.of(self.stake, budget, len(self.order), self.all_pay, self.reentry, order)

    @inline
    def add(self, seat: int, answer: int) -> None:
        self.seats[np.uint32(self.length)], self.answers[np.uint32(self.length)] = seat, answer
        self.length += 1

    @inline
    def shuffle(self, seating: Ints, coin: Stream) -> None:
        """Draw the order of play."""
        if self.keeps_order:
            return
        order = self.order
        if len(order) == 2:  # As below, but no later read waits to see where the coin writes.
            toss = np.uint32(coin.digits() >> 52)
            order[0], order[1] = seating[np.uint32(1 - toss)], seating[toss]
            return
        order[0] = seating[0]
        for place in range(1, len(order)):
            other = np.uint32(coin.below(place + 1))
            order[place] = order[other]
            order[other] = seating[place]

    @inline
    def hold(self, players: Sequence[ArmPlayer]) -> int:
        """Play one auction. Returns -1, or the seat that gave an illegal answer."""
        count = left = len(players)
        for seat in range(count):
            players[seat].last, players[seat].out, players[seat].node = 0, False, ROOT
        highest = second = self.length = place = all_bids = 0
        while left > 1 and (highest > 0 or place < count):
            place = place if place < count else 0
            seat = int(self.order[np.uint32(place)])
            player, place = players[seat], place + 1
            if player.out:
                continue
            bid = highest
            if highest < player.budget:
                bid = player.answer(highest, highest == 0 and place < count)
                if not highest <= bid <= player.budget:
                    return seat
                self.add(seat, bid)
            if bid > highest:
                all_bids += bid - player.last
                player.last, highest, second = bid, bid, highest
                for other in range(count if self.reentry else 0):
                    players[other].out, left = False, count
            elif highest:
                player.out, left = True, left - 1
        self.highest, self.second = highest, second
        self.revenue = all_bids if self.all_pay else highest + second
        return -1

    @inline
    def payment(self, bid: int) -> int:
        return payment(bid, self.second, self.all_pay)

    @inline
    def wins(self, bid: int) -> bool:
        return bid > self.second

    @inline
    def utility(self, players: Sequence[ArmPlayer], seat: int, spite: float) -> float:
        """(1 − σ) × its own profit − σ × the others' mean profit, in the auction just held."""
        own = self.stake * self.wins(players[seat].last) - self.payment(players[seat].last)
        if spite == 0:
            return float(own)
        others = self.stake * (self.highest > 0) - self.revenue - own
        return (1 - spite) * own - spite * others / (len(players) - 1)


@inline
def profit(stake: int, mine: Any, theirs: Any) -> Any:
    """Between two players, from their last bids or from arrays of them."""
    return stake * (mine > theirs) - mine


@inline
def utility(stake: int, spite: float, mine: int, theirs: int) -> float:
    """The same for utility, which is how deviations are priced without holding an auction."""
    return float((1 - spite) * profit(stake, mine, theirs) - spite * profit(stake, theirs, mine))


class Pair(Record):
    auction: AuctionState
    players: tuple[ArmPlayer, ...]

    @classmethod
    def of(cls, stake: int, first: BidTree, second: BidTree) -> "Pair":
        players = tuple(ArmPlayer(tree=tree, budget=tree.budget) for tree in (first, second))
        return cls(
            auction=AuctionState.of(stake, max(first.budget, second.budget)), players=players
        )


@kernel
def play_pairs(pair: Pair, finals: Shorts4) -> None:
    """Fill in the last bids of each auction, by row, column, starter and player.

    With one starter only, that is player 0, and the state is left as the last auction's.
    """
    rows, columns, order = pair.players[0], pair.players[1], pair.auction.order
    for row in range(finals.shape[0]):
        for column in range(finals.shape[1]):
            for starter in range(finals.shape[2]):
                rows.arm, columns.arm, order[0], order[1] = row, column, starter, 1 - starter
                pair.auction.hold(pair.players)
                ending = finals[row, column, starter]
                ending[0], ending[1] = rows.last, columns.last
