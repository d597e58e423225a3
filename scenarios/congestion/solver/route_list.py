"""Routes and their flows in a form that kernels can read, and write pair by pair."""

from collections.abc import Callable

import numpy as np

from ...compiled import Floats, Ints, Record, inline, kernel
from ..network import Routes, route_sum


class RouteList(Record):
    """The arrays of `Routes`, with flows. Only the first `pairs` pairs are finished."""

    pair_bounds: Ints
    route_bounds: Ints
    links: Ints
    flows: Floats
    pairs: int
    routes: int
    end: int
    """Where the next link goes."""

    @classmethod
    def of(cls, routes: Routes, flows: Floats) -> "RouteList":
        return cls(
            pair_bounds=routes.pair_bounds,
            route_bounds=routes.route_bounds,
            links=routes.links,
            flows=flows,
            pairs=len(routes.pair_bounds) - 1,
            routes=len(routes),
            end=len(routes.links),
        )

    @classmethod
    def written(
        cls, write: Callable[["RouteList"], None], pairs: int, routes: int, links: int
    ) -> "RouteList":
        """The list that a kernel writes, given a guess at its size.

        Kernels can't allocate, so `write` returns when `end_pair` finds no room. It is then called
        again with more, and goes on from the first unfinished pair.
        """
        new = cls(
            pair_bounds=np.zeros(pairs + 1, np.int32),
            route_bounds=np.zeros(routes + 1, np.int32),
            links=np.empty(links, np.int32),
            flows=np.empty(routes),
            pairs=0,
            routes=0,
            end=0,
        )
        write(new)
        while new.pairs < pairs:
            if new.routes > len(new.flows):
                new.flows = np.pad(new.flows, (0, new.routes))
                new.route_bounds = np.pad(new.route_bounds, (0, new.routes))
            if new.end > len(new.links):
                new.links = np.pad(new.links, (0, new.end))
            new.routes = new.pair_bounds[new.pairs]
            new.end = new.route_bounds[new.routes]
            write(new)
        new.route_bounds = new.route_bounds[: new.routes + 1]
        new.links, new.flows = new.links[: new.end], new.flows[: new.routes]
        return new

    def frozen(self) -> Routes:
        return Routes(self.pair_bounds, self.route_bounds, self.links)

    @inline
    def cost(self, route: int, link_costs: Floats) -> float:
        return route_sum(self.route_bounds, self.links, route, link_costs)

    @inline
    def add_link(self, link: int) -> None:
        if self.end < len(self.links):
            self.links[self.end] = link
        self.end += 1

    @inline
    def end_route(self, flow: float) -> None:
        if self.routes < len(self.flows):
            self.flows[self.routes], self.route_bounds[self.routes + 1] = flow, self.end
        self.routes += 1

    @inline
    def add_copy(self, source: "RouteList", route: int) -> None:
        for at in range(source.route_bounds[route], source.route_bounds[route + 1]):
            self.add_link(source.links[at])
        self.end_route(source.flows[route])

    @inline
    def end_pair(self) -> bool:
        """Finish a pair, if there was room for all of it."""
        if self.routes > len(self.flows) or self.end > len(self.links):
            return False
        self.pairs += 1
        self.pair_bounds[self.pairs] = self.routes
        return True

    def select(self, chosen: Ints) -> "RouteList":
        """Some of the routes, in an order that still runs pair by pair."""
        lengths = np.diff(self.route_bounds)[chosen]
        bounds = np.sort(chosen).searchsorted(self.pair_bounds).astype(np.int32)
        return RouteList.written(
            lambda new: _select(new, self, chosen.astype(np.int32), bounds),
            self.pairs,
            len(chosen),
            lengths.sum(),
        )


@kernel
def _select(new: RouteList, old: RouteList, chosen: Ints, bounds: Ints) -> None:
    for pair in range(old.pairs):
        for at in range(bounds[pair], bounds[pair + 1]):
            new.add_copy(old, chosen[at])
        new.end_pair()
