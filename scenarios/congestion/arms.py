"""The drivers of one seat, and the routes that they choose from."""

import dataclasses
import functools
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import EvenExploration, blind
from ..compiled import Floats, Ints
from .solved_network import SolvedNetwork


class PairRoutes(NamedTuple):
    """The routes of one pair, for an agent in Python."""

    names: tuple[str, ...]
    links: tuple[tuple[int, ...], ...]
    """By their place in the network."""
    free_flow: tuple[float, ...]


@dataclasses.dataclass(frozen=True)
class Detour:
    """As a choice of arms: the routes that cost at most 1 + `most` times the cheapest."""

    most: float


def _label(place: int, listed: bool) -> str:
    """An ordinal, since "route 1" could be taken for the index, which counts from 0."""
    suffix = "th" if place // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    if listed:
        return f"{place}{suffix} listed"
    return "shortest" if place == 1 else f"{place}{suffix} shortest"


class RouteArms:
    """A seat has `drivers[pair]` drivers for each pair, in the pairs' order.

    A *slot* is a route that this seat's drivers may take.
    """

    def __init__(
        self,
        solved: SolvedNetwork,
        allowed: NDArray[np.bool_],
        drivers: Ints,
        share: Fraction,
    ) -> None:
        routes = solved.routes
        self.solved, self.drivers = solved, drivers
        self.weight = solved.network.demand * share.numerator / (1.0 * drivers * share.denominator)
        """The demand that each driver of a pair carries."""
        self.trips = float(solved.network.demand.sum()) * share.numerator / share.denominator
        self.route = np.flatnonzero(allowed).astype(np.int32)
        """Each slot's route."""
        self.slot_bounds = np.searchsorted(self.route, routes.pair_bounds).astype(np.int32)
        self.sizes = np.diff(self.slot_bounds)
        listed = solved.network.allowed is not None
        self.names = tuple(_label(place + 1, listed) for place in range(self.sizes.max()))
        self._descriptions: dict[int, PairRoutes] = {}

    @functools.cached_property
    def pair(self) -> Ints:
        """Each driver's pair."""
        return np.arange(len(self.drivers), dtype=np.int32).repeat(self.drivers)

    @functools.cached_property
    def counts(self) -> Ints:
        return self.sizes[self.pair]

    @functools.cached_property
    def rank(self) -> NDArray[np.intp]:
        """Each slot's place among those of its pair: the arm that it is."""
        return np.arange(len(self.route)) - self.slot_bounds[:-1].repeat(self.sizes)

    @functools.cached_property
    def free_flow(self) -> Floats:
        """A row for each pair, with its routes' costs on empty roads and then infinities."""
        routes, costs = self.solved.routes, np.full((len(self.sizes), len(self.names)), np.inf)
        empty = routes.sums(self.solved.network.costs.at(0.0))
        costs[routes.pair[self.route], self.rank] = empty[self.route]
        return costs

    def identity(self) -> str:
        return ""

    def names_of(self, learner: int) -> tuple[str, ...]:
        return self.of_pair(self.pair.item(learner)).names

    def of_pair(self, pair: int) -> PairRoutes:
        """It is kept, since every match with a Python agent asks for them all."""
        if pair not in self._descriptions:
            routes = self.route[self.slot_bounds[pair] : self.slot_bounds[pair + 1]].tolist()
            self._descriptions[pair] = PairRoutes(
                tuple(map(self.solved.route_name, routes)),
                tuple(tuple(self.solved.routes[route].tolist()) for route in routes),
                tuple(self.free_flow[pair, : len(routes)].tolist()),
            )
        return self._descriptions[pair]

    def driven(self, learner: int, arm: int, played: int) -> Ints:
        """The links of a driver's route in a round, with any detour."""
        route = self.route.item(self.slot_bounds.item(self.pair.item(learner)) + arm)
        return self.solved.period_of(played).solved.routes[route]

    def exploration(self, spiteful: bool = False) -> EvenExploration:
        return blind(self.counts)

    def at_equilibrium(self, rng: np.random.Generator) -> Ints:
        """An arm for each driver, sharing them out as nearly as can be as the equilibrium does.

        The drivers stand evenly spaced along their pair's flow, from a random start, so rounding
        favours no route.
        """
        pairs, flows = len(self.drivers), self.solved.equilibrium_flows[self.route]
        shares = flows / np.add.reduceat(flows, self.slot_bounds[:-1]).repeat(self.sizes)
        place = np.arange(len(self.pair)) - (self.drivers.cumsum() - self.drivers)[self.pair]
        along = (place + rng.uniform(1e-6, 1 - 1e-6, pairs)[self.pair]) / self.drivers[self.pair]
        slots = np.searchsorted(shares.cumsum(), self.pair + along)
        return np.array((slots - self.slot_bounds[self.pair]).clip(0, self.counts - 1), np.int32)
