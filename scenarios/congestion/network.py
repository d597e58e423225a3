"""A congestion game's links, costs and demand, and sets of routes through it."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..compiled import Floats, Floats2, Ints, inline, kernel
from .costs import Costs


@dataclasses.dataclass(frozen=True, eq=False)
class Routes:
    """Some routes for each origin-destination pair, numbered pair by pair."""

    pair_bounds: Ints
    """Where each pair's routes begin, and where the last pair's end."""
    route_bounds: Ints
    """Where each route's links begin, and where the last route's end."""
    links: Ints

    @classmethod
    def of(cls, pairs: Sequence[Sequence[Sequence[int]]]) -> "Routes":
        """From a list, for each pair, of routes that are lists of links."""
        routes = list(itertools.chain.from_iterable(pairs))
        return cls(
            np.cumsum([0, *map(len, pairs)], dtype=np.int32),
            np.cumsum([0, *map(len, routes)], dtype=np.int32),
            np.fromiter(itertools.chain.from_iterable(routes), np.int32),
        )

    @classmethod
    def picked(
        cls, sets: Sequence["Routes"], chosen: NDArray[np.intp], pair_bounds: Ints
    ) -> "Routes":
        """Some routes of several sets, which are numbered on from one set to the next."""
        lengths = np.concatenate([np.diff(each.route_bounds) for each in sets])
        bounds = np.append(0, lengths[chosen].cumsum())
        shifts = (lengths.cumsum() - lengths)[chosen] - bounds[:-1]
        entries = np.arange(bounds[-1]) + shifts.repeat(lengths[chosen])
        links = np.concatenate([each.links for each in sets])[entries]
        return cls(pair_bounds, bounds.astype(np.int32), links)

    def __len__(self) -> int:
        return len(self.route_bounds) - 1

    def __getitem__(self, route: int) -> Ints:
        return self.links[self.route_bounds[route] : self.route_bounds[route + 1]]

    @functools.cached_property
    def pair(self) -> NDArray[np.intp]:
        """Each route's pair."""
        return np.arange(len(self.pair_bounds) - 1).repeat(np.diff(self.pair_bounds))

    @property
    def digest(self) -> str:
        return _digest(each.tobytes() for each in dataclasses.astuple(self))

    def sums(self, link_values: Floats) -> Floats:
        """Each route's sum over its links, such as its cost."""
        sums = np.empty(len(self))
        _sums(self.route_bounds, self.links, np.ascontiguousarray(link_values, np.float64), sums)
        return sums

    def load(self, route_flows: Floats, links: int) -> Floats:
        """Each link's flow."""
        flows = np.zeros(links)
        if len(route_flows) != len(self):
            raise ValueError(f"there are {len(self):,} routes, not {len(route_flows):,}")
        _load(self.route_bounds, self.links, np.ascontiguousarray(route_flows, np.float64), flows)
        return flows


@inline
def route_sum(bounds: Ints, links: Ints, route: int, link_values: Floats) -> float:
    total = 0.0
    for at in range(bounds[route], bounds[route + 1]):
        total += link_values[np.uint32(links[np.uint64(at)])]
    return total


@inline
def add_flow(bounds: Ints, links: Ints, route: int, flow: float, link_flows: Floats) -> None:
    for at in range(bounds[route], bounds[route + 1]):
        link_flows[np.uint32(links[np.uint64(at)])] += flow


@kernel
def _sums(bounds: Ints, links: Ints, link_values: Floats, sums: Floats) -> None:
    for route in range(len(sums)):
        sums[route] = route_sum(bounds, links, route, link_values)


@kernel
def _load(bounds: Ints, links: Ints, route_flows: Floats, link_flows: Floats) -> None:
    for route in range(len(bounds) - 1):
        add_flow(bounds, links, route, route_flows[route], link_flows)


@dataclasses.dataclass(frozen=True, eq=False)
class Network:
    """Checked and complete: every pair has a positive demand, and a route.

    The pairs are sorted by origin. Links may be parallel.
    """

    name: str
    nodes: tuple[str, ...]
    through: NDArray[np.bool_]
    """For each node, whether a route may pass through it, and not only begin or end there."""
    tails: Ints
    heads: Ints
    """Each link's nodes."""
    costs: Costs
    origins: Ints
    destinations: Ints
    demand: Floats
    within_zones: float = 0.0
    """The trips that begin and end in one zone, and so use no link."""
    positions: Floats2 | None = None
    """Each node's x and y, if they are known."""
    allowed: Routes | None = None
    """In a game of resources: its only routes. The links' nodes then mean nothing."""
    tolls: Costs | None = None
    """The part of the costs that is tolls, if any is charged. The rest is time."""
    capacities: Floats | None = None
    """Each link's capacity, or NaN, whether or not its cost depends on that."""
    closed: NDArray[np.bool_] | None = None
    """The links that an event has closed, if any. They keep their numbers."""
    remarks: tuple[str, ...] = ()
    """Sentences on what may be a slip in its files, such as dead ends."""

    def __repr__(self) -> str:
        return f"<Network {self.name}: {len(self.tails):,} links, {len(self.demand):,} pairs>"

    @functools.cached_property
    def between(self) -> dict[tuple[str, str], list[int]]:
        """The links from one node to another, by the nodes' names."""
        found: dict[tuple[str, str], list[int]] = {}
        for link, ends in enumerate(zip(self.tails.tolist(), self.heads.tolist(), strict=True)):
            found.setdefault((self.nodes[ends[0]], self.nodes[ends[1]]), []).append(link)
        return found

    def revenue(self, link_flows: Floats) -> float:
        return float((self.tolls.at(link_flows) * link_flows).sum()) if self.tolls else 0.0

    def with_tolls(self, fixed: Floats | float, coefficient: Floats2 | float = 0.0) -> "Network":
        """The network with more tolls: fixed ones, and any that rise as its costs' terms do."""
        if not (np.any(fixed) or np.any(coefficient)):
            return self
        tolls = self.tolls or self.costs.plus(-self.costs.constant, -self.costs.coefficient)
        costs = self.costs.plus(fixed, coefficient)
        return dataclasses.replace(self, costs=costs, tolls=tolls.plus(fixed, coefficient))

    def with_marginal_tolls(self) -> "Network":
        """Each link also charges its flow times the slope of its time."""
        time = self.without_tolls().costs
        return self.with_tolls(0.0, time.coefficient * time.power)

    def without_tolls(self) -> "Network":
        if not self.tolls:
            return self
        costs = self.costs.plus(-self.tolls.constant, -self.tolls.coefficient)
        return dataclasses.replace(self, costs=costs, tolls=None)

    def with_capacity(self, factors: Floats) -> "Network":
        """The network in which each link carries so many times its flow at any cost."""
        capacity = self.costs.capacity * factors
        return dataclasses.replace(
            self,
            costs=dataclasses.replace(self.costs, capacity=capacity),
            tolls=dataclasses.replace(self.tolls, capacity=capacity) if self.tolls else None,
            capacities=None if self.capacities is None else self.capacities * factors,
        )

    @functools.cached_property
    def digest(self) -> str:
        """Changes with anything that bears on play."""
        arrays = [
            self.through,
            self.tails,
            self.heads,
            self.origins,
            self.destinations,
            self.demand,
        ]
        arrays += self.costs.__getstate__().values()
        arrays += dataclasses.astuple(self.allowed) if self.allowed else ()
        arrays += self.tolls.__getstate__().values() if self.tolls else ()
        arrays += [] if self.closed is None else [self.closed]
        texts = [repr(self.nodes).encode(), *(np.asarray(each).tobytes() for each in arrays)]
        return _digest(texts)


def _digest(texts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in texts)).hexdigest()
