"""Events: changes to a network that hold from one round to another."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from ...core.errors import InputError, at
from ...core.settings import Real, Settings, Whole, plain_key
from .network import Network
from .readers.columns import node_name
from .readers.reach import reachable

MOST_EVENTS = 100
FOREVER = 2**62
_LINKS_NAMED = 2

_Factor = Annotated[Real, pydantic.Field(ge=1e-6, le=1e6)]
_Link = tuple[str, str] | tuple[str, str, Annotated[Whole, pydantic.Field(ge=1)]]


def _check_rounds(rounds: Any) -> Any:
    if rounds is not None and not (isinstance(rounds, list | tuple) and len(rounds) == 2):
        raise ValueError(f"give the first and the last, as in [501, 1000], not {rounds!r:.60}")
    return rounds


def _check_links(links: Any) -> Any:
    if isinstance(links, list | tuple) and links and not isinstance(links[0], list | tuple):
        links = [links]
    for link in links if isinstance(links, list | tuple) else [links]:
        if not isinstance(link, list | tuple) or len(link) not in (2, 3):
            raise ValueError(f'each is a pair of nodes, as in [["10", "15"]], not {link!r:.60}')
    return [(node_name(tail), node_name(head), *rest) for tail, head, *rest in links]


class Event(Settings):
    rounds: Annotated[tuple[Whole, Whole] | None, pydantic.BeforeValidator(_check_rounds)] = None
    """The first and the last, counting from 1. The default is the whole match."""
    links: Annotated[tuple[_Link, ...], pydantic.BeforeValidator(_check_links)] = ()
    """Each is its two nodes and, to pick one of parallel links, its number among them from 1."""
    closed: bool = False
    capacity: _Factor | None = None
    toll: Annotated[Real, pydantic.Field(ge=0, le=1e15)] | None = None
    demand: _Factor | None = None

    @pydantic.model_validator(mode="after")
    def _check_effect(self) -> Self:
        on_links = self.closed or self.capacity is not None or self.toll is not None
        if not 1 <= self.first <= self.last:
            raise ValueError("rounds count from 1, and the first comes before the last")
        if self.demand is not None and (self.links or on_links):
            raise ValueError("demand changes for the whole network, so give it an event of its own")
        if self.demand is None and not on_links:
            raise ValueError("it changes nothing; give closed = true, capacity, toll or demand")
        if on_links and not self.links:
            raise ValueError('it names no link; give links = [["10", "15"]], for example')
        return self

    @property
    def first(self) -> int:
        return self.rounds[0] if self.rounds else 1

    @property
    def last(self) -> int:
        return min(self.rounds[1], FOREVER) if self.rounds else FOREVER

    @property
    def label(self) -> str:
        """Such as "10 → 15 closed"."""
        if self.demand is not None:
            return f"demand × {self.demand:g}"
        links = ", ".join(f"{tail} → {head}" for tail, head, *_ in self.links)
        effects = ["closed"] * self.closed
        effects += [f"at {self.capacity:g} × capacity"] if self.capacity is not None else []
        effects += [f"with a toll of {self.toll:g}"] if self.toll is not None else []
        many = len(self.links) > _LINKS_NAMED
        return f"{f'{len(self.links):,} links' if many else links} {' and '.join(effects)}"

    def reach(self, network: Network) -> NDArray[np.bool_]:
        """Whether it names each link."""
        if self.links and network.allowed is not None:
            raise InputError("a game of resources has no links to name, so only demand can change")
        named = np.zeros(len(network.costs), np.bool_)
        for tail, head, *place in self.links:
            found = network.between.get((tail, head), [])
            if not found:
                back = f", though one leads from {head!r} to {tail!r}"
                back *= (head, tail) in network.between
                raise InputError(f"no link leads from {tail!r} to {head!r}{back}")
            if place and place[0] > len(found):
                raise InputError(f"the links from {tail!r} to {head!r} number {len(found)}")
            named[found[place[0] - 1] if place else found] = True
        return named


def read_events(given: Any) -> tuple[Event, ...]:
    """From a list of tables, or one table."""
    tables = [given] if isinstance(given, Mapping | Event) else given
    if not isinstance(tables, list | tuple) or len(tables) > MOST_EVENTS:
        raise InputError(f"give up to {MOST_EVENTS} tables, each under [[congestion.events]]")
    events = []
    for number, table in enumerate(tables, 1):
        with at(f"event {number}"):
            if not isinstance(table, Mapping | Event):
                raise InputError(f"it must be a table, not {table!r:.60}")
            events.append(Event(**{plain_key(str(k)): v for k, v in dict(table).items()}))
    return tuple(events)


def demand_factor(events: Iterable[Event]) -> float:
    return float(np.prod([event.demand or 1.0 for event in events]))


def changed_by(network: Network, events: tuple[Event, ...]) -> Network:
    """The network while these events hold. Factors multiply, and tolls add up."""
    closed = np.zeros(len(network.costs), np.bool_)
    capacity, toll = np.ones(len(closed)), np.zeros(len(closed))
    for event in events:
        links = event.reach(network)
        closed |= links & event.closed
        capacity[links] *= event.capacity or 1.0
        toll[links] += event.toll or 0.0
    network = dataclasses.replace(
        network.with_capacity(capacity).with_tolls(toll),
        demand=network.demand * demand_factor(events),
        closed=closed if closed.any() else None,
    )
    if closed.any():
        ends = network.origins, network.destinations
        links_left = network.tails[~closed], network.heads[~closed]
        if len(lost := np.flatnonzero(~reachable(*links_left, network.through, *ends))):
            origin, destination = (network.nodes[each[lost[0]]] for each in ends)
            more = f" ({len(lost):,} pairs have none)" * (len(lost) > 1)
            raise InputError(f"no open route leads from {origin!r} to {destination!r}{more}")
    return network
