"""One auction, as Python reads it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..compiled import Shorts2
from .rules import payment


class Trace(NamedTuple):
    """An auction between players 0, 1 and so on."""

    stake: int
    starter: int
    answers: tuple[int, ...]
    """In turn. A pass repeats the highest bid."""
    players: tuple[int, ...] = ()
    """Who gave each answer. If this is empty, two players took turns."""
    bidders: int = 2
    all_pay: bool = False

    @classmethod
    def of(cls, sample: Shorts2, stake: int, bidders: int, all_pay: bool) -> "Trace":
        """From a row of who answered and a row of what, which both end in -1."""
        players, answers = (tuple(row[row >= 0].tolist()) for row in sample)
        return cls(stake, (*players, 0)[0], answers, players, bidders, all_pay)

    @property
    def moves(self) -> list[tuple[int, int | str]]:
        """Each player's action in turn: a bid, "defer" or "pass"."""
        moves: list[tuple[int, int | str]] = []
        for turn, (highest, bid) in enumerate(zip((0, *self.answers), self.answers, strict=False)):
            player = self.players[turn] if self.players else (self.starter + turn) % 2
            declined = "defer" if not highest and turn < len(self.answers) - 1 else "pass"
            moves.append((player, bid if bid > highest else declined))
        return moves

    @property
    def bids(self) -> tuple[int, ...]:
        """Each player's last bid."""
        last = {player: action for player, action in self.moves if isinstance(action, int)}
        return tuple(last.get(player, 0) for player in range(self.bidders))

    @property
    def profits(self) -> tuple[int, ...]:
        return tuple(profit_of(self.stake, self.bids, bid, self.all_pay) for bid in self.bids)


def profit_of(stake: int, bids: Sequence[int], mine: int, all_pay: bool) -> int:
    """The profit of one of an auction's last bids."""
    second = sorted(bids)[-2]
    return stake * (mine > second) - payment(mine, second, all_pay)
