"""The rules of one dollar auction."""

from typing import NamedTuple, Protocol

import numpy as np

from ..compiled import Record, Shorts, Shorts4, inline, interpreted, kernel
from .tree import ROOT, BidTree


class Answering(Protocol):
    def answer(self, mine: int, theirs: int, opening: bool) -> int: ...


class Log(Record):
    """The answers given so far in an auction, the starter's first. A pass repeats the last."""

    answers: Shorts
    length: int = 0

    @classmethod
    def blank(cls, budget: int) -> "Log":
        return cls(answers=np.zeros(budget + 2, np.int16))


@inline
def hold(starter: Answering, other: Answering, budget: int, log: Log) -> tuple[int, int]:
    """Play one auction, and return the starter's last bid and the other's.

    After an illegal answer it returns -1 for whoever gave it.
    """
    mover, waiter = starter, other
    mine = theirs = turn = 0
    log.length = 0
    while theirs < budget:
        bid = mover.answer(mine, theirs, turn == 0)
        if not theirs <= bid <= budget:
            mine = -1
            break
        log.answers[np.uint32(turn)] = bid
        log.length = turn + 1
        if bid == theirs and turn > 0:
            break
        mover, waiter, mine, theirs = waiter, mover, theirs, bid
        turn += 1
    return (theirs, mine) if turn & 1 else (mine, theirs)


@inline
def profit(stake: int, mine: int, theirs: int) -> int:
    """Both players pay their last bid, and the higher one takes the stake."""
    return stake * (mine > theirs) - mine


@inline
def utility(stake: int, spite: float, mine: int, theirs: int) -> float:
    """(1 − σ) × my profit − σ × my opponent's, when the auction ends at these bids."""
    return (1 - spite) * profit(stake, mine, theirs) - spite * profit(stake, theirs, mine)


class Cursor(Record):
    """One arm on its way through its bid tree."""

    tree: BidTree
    arm: int = 0
    node: int = ROOT

    @inline
    def answer(self, mine: int, theirs: int, opening: bool) -> int:
        bid, self.node = self.tree.follow(self.node, theirs, self.arm)
        return bid


@kernel
def _play_pairs(rows: Cursor, columns: Cursor, log: Log, finals: Shorts4) -> None:
    for row in range(rows.tree.arms):
        for column in range(columns.tree.arms):
            for starter in range(2):
                rows.arm, columns.arm = row, column
                rows.node = columns.node = ROOT
                first, second = (columns, rows) if starter else (rows, columns)
                ending = finals[row, column, starter]
                ending[starter], ending[1 - starter] = hold(first, second, rows.tree.budget, log)


def final_bids(rows: BidTree, columns: BidTree) -> Shorts4:
    """The last bids of every auction between two arm sets, by row, column, starter and player."""
    finals = np.zeros((rows.arms, columns.arms, 2, 2), np.int16)
    _play_pairs(Cursor(tree=rows), Cursor(tree=columns), Log.blank(rows.budget), finals)
    return finals


@kernel
def _play_once(starter: Cursor, other: Cursor, log: Log) -> None:
    hold(starter, other, starter.tree.budget, log)


class Trace(NamedTuple):
    """One auction between players 0 and 1."""

    stake: int
    starter: int
    answers: tuple[int, ...]

    @classmethod
    def of(cls, stake: int, trees: tuple[BidTree, BidTree], starter: int) -> "Trace":
        """The auction between the first arms of two trees."""
        log = Log.blank(trees[0].budget)
        _play_once(Cursor(tree=trees[starter]), Cursor(tree=trees[1 - starter]), log)
        return cls(stake, starter, tuple(log.answers[: log.length].tolist()))

    @property
    def moves(self) -> list[tuple[int, int | str]]:
        """Each player's action in turn: a bid, "defer" or "pass"."""
        pairs = enumerate(zip((0, *self.answers), self.answers, strict=False))
        return [
            ((self.starter + turn) % 2, bid if bid > standing else "pass" if turn else "defer")
            for turn, (standing, bid) in pairs
        ]

    @property
    def bids(self) -> tuple[int, int]:
        """Each player's last bid."""
        last = {player: action for player, action in self.moves if isinstance(action, int)}
        return last.get(0, 0), last.get(1, 0)

    @property
    def profits(self) -> tuple[int, int]:
        first, second = self.bids
        earn = interpreted(profit)
        return earn(self.stake, first, second), earn(self.stake, second, first)
