"""The auctions that two bidders have held so far, so that few need be held again.

Without noise or a purse, an auction follows from who starts, the arms that are chosen, and the
answers of any bid-by-bid agent. These are the steps of a path to a case in the outcome tables.
A match has few different auctions, so nearly every round finds its path already there, and needs
neither the rules nor the arms. Every agent is still asked all that it would have been asked.
"""

from collections.abc import Sequence

import numpy as np

from ...compiled import Longs, Record, Shorts2, inline, outline
from ..arms import MOST_ARMS
from ..rules import AuctionState
from .bidder import Bidder
from .outcome_table import planned

UNKNOWN = -1

_ASKED, _MINE, _THEIRS, _CASE = range(4)
"""The columns of `nodes`: 1 + the seat that is asked there, at which bids; or 1 + the case."""

_CHOICES, _ANSWERS = -2, -3
"""The two roots. Different arms often give the same auction, so a second tree, of all the answers
in an auction, finds the case that they share."""

_MOST_NODES = 1 << 14


class AuctionCache(Record):
    """The two trees, in one hash table. A node is the place of its parent and step among `keys`."""

    keys: Longs
    nodes: Shorts2
    room: int
    """How many more nodes it takes. It stays half empty, so that searches are short."""

    @classmethod
    def blank(cls, rounds: int) -> "AuctionCache":
        size = min(1 << (rounds // 4).bit_length(), _MOST_NODES)
        keys, nodes = np.zeros(size, np.int64), np.zeros((size, 4), np.int16)
        return cls(keys=keys, nodes=nodes, room=size // 2)

    @property
    def cases(self) -> int:
        """How many cases each outcome table should have room for."""
        return len(self.keys) // 16

    @inline
    def is_usable(self, bidders: Sequence[Bidder]) -> bool:
        """False if the cache has no room, or while a price on money changes the rewards."""
        priced = (bidders[0].account.price != 0) | (bidders[1].account.price != 0)
        return len(self.keys) > 1 and not priced

    @inline
    def recall(
        self,
        bidders: Sequence[Bidder],
        played: int,
        starter: int,
        auction: AuctionState,
        is_read: bool,
    ) -> int:
        """Put this round's questions to the agents, as far as its auction is known.

        If an agent may read the moves so far, they are written to `auction`.
        """
        if not self.is_usable(bidders):
            return UNKNOWN
        nodes, node = self.nodes, self.find(_key(_CHOICES, _choices(bidders, played, starter)))
        # The loop would ask this too. A branch on the coin itself is mispredicted more cheaply.
        if is_read:
            return self.recall_moves(bidders, node, auction)
        if bidders[starter].hooks.on_bid:
            node = self.find(_key(node, bidders[starter].ask(0, 0)))
        while nodes[node, _ASKED]:
            bid = bidders[nodes[node, _ASKED] - 1].ask(nodes[node, _MINE], nodes[node, _THEIRS])
            node = self.find(_key(node, bid))
        return int(nodes[node, _CASE] - 1)

    @outline
    def recall_moves(self, bidders: Sequence[Bidder], node: int, auction: AuctionState) -> int:
        nodes, turn, auction.length = self.nodes, auction.order[0], 0
        while nodes[node, _ASKED]:
            seat = nodes[node, _ASKED] - 1
            if seat != turn:  # The other's arm has made its move.
                auction.add(turn, nodes[node, _THEIRS])
            bid = bidders[seat].ask(nodes[node, _MINE], nodes[node, _THEIRS])
            auction.add(seat, bid)
            node, turn = self.find(_key(node, bid)), 1 - seat
        return int(nodes[node, _CASE] - 1)

    @inline
    def file(self, bidders: Sequence[Bidder], played: int, auction: AuctionState) -> int:
        """Keep the auction just held, if there is room. Returns its case, or else the draft."""
        first, second, nodes = bidders[0].cases, bidders[1].cases, self.nodes
        fits = self.room >= 2 * auction.length + 2 and first.can_keep() and second.can_keep()
        if not (fits and self.is_usable(bidders)):
            return first.kept
        node = self.add(_key(_CHOICES, _choices(bidders, played, auction.order[0])))
        answers, mine, theirs = self.add(_key(_ANSWERS, auction.order[0])), 0, 0
        for turn in range(auction.length):
            seat, bid = auction.seats[turn], auction.answers[turn]
            if bidders[seat].hooks.on_bid:
                nodes[node, _ASKED], nodes[node, _MINE] = seat + 1, mine
                nodes[node, _THEIRS], node = theirs, self.add(_key(node, bid))
            answers, mine, theirs = self.add(_key(answers, bid)), theirs, bid
        if not nodes[answers, _CASE]:
            nodes[answers, _CASE] = first.kept = second.kept = first.kept + 1
        nodes[node, _CASE] = nodes[answers, _CASE]
        return int(nodes[node, _CASE] - 1)

    @inline
    def find(self, key: int) -> int:
        """A key's node or, if it has none, the empty one that it would take."""
        last = np.uint32(len(self.keys) - 1)
        node = np.uint32(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)) & last
        while self.keys[node] != key and self.keys[node]:
            node = np.uint32(node + 1) & last
        return node  # type: ignore[return-value]

    @inline
    def add(self, key: int) -> int:
        node = self.find(key)
        self.room -= self.keys[node] == 0
        self.keys[node] = key
        return node


@inline
def _key(parent: int, step: int) -> int:
    return ((np.int64(parent) + 1) << 32) + step  # type: ignore[return-value]


@inline
def _choices(bidders: Sequence[Bidder], played: int, starter: int) -> int:
    first, second = planned(bidders[0].plan, played), planned(bidders[1].plan, played)
    return (first * MOST_ARMS + second) * 2 + starter
