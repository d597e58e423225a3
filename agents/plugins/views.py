"""All that a Python agent is shown. Nothing here can change the game."""

import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, overload

import numpy as np

from ...scenarios.auction import DollarAuction
from ...scenarios.auction.trace import profit_of
from ...scenarios.compiled import Shorts2


def refuse_setting(field: str) -> NoReturn:
    raise AttributeError(
        f"view.{field} can't be set, as the view is read-only; "
        'keep what you need in its dict, as in view.memory["name"] = value'
    )


class Past(NamedTuple):
    """A finished auction, from my side."""

    mine: int
    theirs: int
    """My last bid and the highest of the others', or 0."""
    won: bool
    payoff: int
    started: bool
    """Whether I was the first to move."""


class History(Sequence[Past]):
    """The finished auctions of this match, oldest first."""

    __slots__ = ("_game", "_last_bids", "_length", "_position", "_spent")

    def __init__(
        self, last_bids: Shorts2, length: Callable[[], int], position: int, game: DollarAuction
    ) -> None:
        self._last_bids, self._length, self._position, self._game = (
            last_bids,
            length,
            position,
            game,
        )
        self._spent = 0, 0

    def __len__(self) -> int:
        return self._length()

    @overload
    def __getitem__(self, index: int) -> Past: ...
    @overload
    def __getitem__(self, index: slice) -> list[Past]: ...
    def __getitem__(self, index: int | slice) -> Past | list[Past]:
        try:
            chosen = range(self._length())[index]
        except IndexError:
            raise IndexError(f"view.history has {len(self)} auctions so far") from None
        return list(map(self._past, chosen)) if isinstance(chosen, range) else self._past(chosen)

    def __repr__(self) -> str:
        return f"<History of {len(self)} auctions>"

    def _past(self, row: int) -> Past:
        starter, *bids = self._last_bids[row].tolist()
        payoff = profit_of(
            self._game.stake, bids, bids[self._position], self._game.payment == "all"
        )
        mine = bids.pop(self._position)
        return Past(mine, max(bids), mine > max(bids), payoff, starter == self._position)

    def _started(self, row: int) -> bool:
        return bool(self._last_bids.item(row, 0) == self._position)

    def _purse(self) -> int | None:
        if self._game.purse is None:
            return None
        counted, spent = self._spent
        spent += sum(self._game.stake * past.won - past.payoff for past in self[counted:])
        self._spent = len(self), spent
        return self._game.purse - spent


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
        return self.history._started(self.round)

    @property
    def bidders(self) -> int:
        return self.history._game.bidders

    @property
    def purse(self) -> int | None:
        """What I have left for the whole match, if there is a limit. A bid above it is a pass."""
        return self.history._purse()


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
