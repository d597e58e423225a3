"""All that a Python agent is shown. Nothing here can change the game."""

import types
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, cast, overload

import numpy as np

from ...scenarios.auction import DollarAuction
from ...scenarios.auction.account import Account
from ...scenarios.auction.recording import LONGEST_NOTE
from ...scenarios.auction.trace import profit_of
from ..seat import Seat


def refuse_setting(field: str) -> NoReturn:
    raise AttributeError(
        f"view.{field} can't be set, as the view is read-only; "
        'keep what you need in its dict, as in view.memory["name"] = value'
    )


class Move(NamedTuple):
    player: int
    bid: int | None
    """None for a pass."""


class _Outcome(NamedTuple):
    mine: int
    theirs: int
    """My last bid and the highest of the others', or 0."""
    won: bool
    payoff: int
    started: bool
    """Whether I was the first to move."""


class Past(_Outcome):
    """A finished auction, from my side."""

    _history: "History"
    _round: int

    @property
    def bids(self) -> tuple[Move, ...]:
        return self._history._bids(self._round)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the five values alone, since the match can't be copied."""
        return _Outcome, tuple(self)


class History(Sequence[Past]):
    """The finished auctions of this match, oldest first."""

    __slots__ = ("_fleet", "_game", "_last_bids", "_seat")

    def __init__(self, seat: Seat, game: DollarAuction) -> None:
        assert seat.last_bids is not None
        self._seat, self._fleet, self._last_bids, self._game = (
            seat,
            seat.fleet,
            seat.last_bids,
            game,
        )

    def __len__(self) -> int:
        return self._fleet.round

    @overload
    def __getitem__(self, index: int) -> Past: ...
    @overload
    def __getitem__(self, index: slice) -> list[Past]: ...
    def __getitem__(self, index: int | slice) -> Past | list[Past]:
        try:
            chosen = range(self._fleet.round)[index]
        except IndexError:
            raise IndexError(f"view.history has {len(self)} auctions so far") from None
        return list(map(self._past, chosen)) if isinstance(chosen, range) else self._past(chosen)

    def __repr__(self) -> str:
        return f"<History of {len(self)} auctions>"

    def _past(self, row: int) -> Past:
        (starter, *bids), game, me = self._last_bids[row].tolist(), self._game, self._seat.position
        payoff = profit_of(game.stake, bids, bids[me], game.payment == "all")
        mine, theirs = bids.pop(me), max(bids)
        past = tuple.__new__(Past, (mine, theirs, mine > theirs, payoff, starter == me))
        past._history, past._round = self, row
        return past

    def _bids(self, row: int) -> tuple[Move, ...]:
        return tuple(Move(*each) for each in self._seat.link.ask("moves", row))


class View(NamedTuple):
    """What `bid(view)` knows when it is its turn."""

    mine: int
    """My last bid in this auction, or 0."""
    theirs: int
    """The bid to beat, or 0."""
    stake: int
    budget: int
    round: int
    """How many auctions of this match are over."""
    rounds: int
    history: History
    rng: np.random.Generator
    memory: dict[Any, Any]
    """Mine to fill. It lasts for one match."""

    def __setattr__(self, field: str, value: object) -> NoReturn:
        refuse_setting(field)

    @property
    def started(self) -> bool:
        """Whether I was the first to move in this auction."""
        history = self.history
        return bool(history._last_bids.item(self.round, 0) == history._seat.position)

    @property
    def bidders(self) -> int:
        return self.history._game.bidders

    @property
    def player(self) -> int:
        """My number, from 0, for the whole match."""
        return self.history._seat.position

    @property
    def active(self) -> tuple[int, ...]:
        """The numbers of those who are still in this auction, mine among them."""
        return tuple(self.history._seat.link.ask("active"))

    @property
    def bids(self) -> tuple[Move, ...]:
        """The moves of this auction so far."""
        return self.history._bids(self.round)

    @property
    def purse(self) -> int | None:
        """What I have left for the whole match, if there is a limit. A bid above it is a pass."""
        return cast(Account, self.history._seat.state).purse if self.history._game.funds else None

    def note(self, text: object) -> None:
        """Keep a note beside this move, if the match is recorded."""
        self.history._seat.link.ask("note", str(text)[:LONGEST_NOTE])


class Trip(NamedTuple):
    route: int
    cost: float


class Trips(Sequence[Trip]):
    """One driver's trips in this match, oldest first."""

    __slots__ = ("_costs", "_routes")

    def __init__(self, routes: Sequence[int], costs: Sequence[float]) -> None:
        self._routes, self._costs = routes, costs

    def __len__(self) -> int:
        return len(self._routes)

    @overload
    def __getitem__(self, index: int) -> Trip: ...
    @overload
    def __getitem__(self, index: slice) -> list[Trip]: ...
    def __getitem__(self, index: int | slice) -> Trip | list[Trip]:
        if isinstance(index, slice):
            return list(map(Trip, self._routes[index], self._costs[index]))
        return Trip(self._routes[index], self._costs[index])


class RouteView(NamedTuple):
    """What `route(view)` knows, for one driver."""

    routes: int
    """How many it may choose from. Of these, the first is the shortest on empty roads."""
    names: tuple[str, ...]
    """Each route's nodes."""
    links: tuple[tuple[int, ...], ...]
    """Each route's links, by their place in the network."""
    free_flow: tuple[float, ...]
    """Each route's cost on empty roads."""
    round: int
    """How many rounds of this match are over."""
    rounds: int
    history: Trips
    costs: Mapping[int, float]
    """By route, the costs that it saw in the last round: its own or, with full feedback, all."""
    link_costs: Mapping[int, float]
    """With feedback by link, the cost of each link of its last trip."""
    rng: np.random.Generator
    memory: dict[Any, Any]
    """This driver's to fill. It lasts for one match."""

    def __setattr__(self, field: str, value: object) -> NoReturn:
        refuse_setting(field)


class SeatView(NamedTuple):
    """What a class with `choose` and `learn` is built with."""

    arms: int
    rounds: int
    rng: np.random.Generator
    names: tuple[str, ...]
    """The name of each arm."""
    links: tuple[tuple[int, ...], ...] = ()
    free_flow: tuple[float, ...] = ()
    """In a network, each route's links, and its cost on empty roads."""


class FeedbackView(NamedTuple):
    """What `learn` is told after each round."""

    arm: int
    payoff: float
    """In the game's own units."""
    reward: float
    """My utility, scaled to [0, 1]."""
    revealed: Mapping[int, float]
    """The rewards of the other arms, where they were seen."""
    losses: Mapping[int, float]
    """The loss of every arm that was seen, mine too. In a network and without spite, its cost."""
    link_costs: Mapping[int, float] = types.MappingProxyType({})
    """With feedback by link, the cost of each link of the route."""
