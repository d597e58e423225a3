"""What drivers with one spite lose on each route, and what each would gain by switching.

A driver's *loss* is minus its utility: (1 − |σ|) × its cost − σ × its harm. Its harm is the delay
that its trip adds to all the others, for each unit of its own demand. Both are sums over links.
"""

import numpy as np

from ...compiled import Floats, Floats2, Longs, Record, inline
from ...compiled.simd import LANES, spread, store, where, zeros
from ..costs import CostTable
from ..route_table import Conditions

STAYING, JOINING, WEIGHT = range(3)


@inline
def link_loss(
    costs: CostTable,
    tolls: CostTable,
    link: int,
    others: float,
    weight: float,
    spite: float,
    flow: float = -1.0,
    now: float = 0.0,
) -> float:
    """What a driver of some weight loses on a link that the others load.

    Knowing that the link costs `now` at some `flow` spares about half of the slow powers.
    """
    cost = now if others + weight == flow else costs.cost(link, others + weight)
    if spite == 0:
        return cost
    delay = cost - (now if others == flow else costs.cost(link, others))
    if len(tolls.constant):
        delay -= tolls.cost(link, others + weight) - tolls.cost(link, others)
    return (1 - abs(spite)) * cost - spite * others * delay / weight


class RouteLosses(Record):
    """The routes as seen by all the seats that have one spite and one share."""

    spite: float
    now: Conditions
    weight: Floats
    """The demand that each driver of a pair carries now."""
    takers: Longs
    """How many of these drivers took each route in this round."""
    order: Longs
    """The pairs by weight, so that most links are priced once in a round."""
    prices: Floats2
    """For each link: the loss of staying on it, that of joining it, and the weight they are for."""
    loss: Floats
    """On each route."""
    gains: Floats
    """A row for each route in use: what its drivers would gain on each route of their pair."""

    @classmethod
    def of(cls, spite: float, now: Conditions, weight: Floats) -> "RouteLosses":
        routes = now.routes
        return cls(
            spite=spite,
            now=now,
            takers=np.zeros(len(routes.row) - 1, np.int64),
            weight=weight,
            order=weight.argsort(kind="stable"),
            prices=np.zeros((len(now.costs.constant), 3)),
            loss=np.zeros(len(routes.row) - 1),
            gains=zeros(routes.row[-1]),
        )

    @inline
    def weigh(self, flows: Floats, link_costs: Floats) -> None:
        """Work out the losses and gains at these link flows, on the routes that have takers."""
        routes, prices = self.now.routes, self.prices
        for stale in range(len(prices)):
            prices[stale, WEIGHT] = 0
        for pair in self.order:
            first, last = routes.pair_bounds[pair], routes.pair_bounds[pair + 1]
            weight = self.weight[pair]
            for at in range(0, last - first, LANES):
                joining = spread(0.0)
                for use in range(routes.use_bounds[pair], routes.use_bounds[pair + 1]):
                    link = np.uint32(routes.use_link[np.uint64(use)])
                    if prices[link, WEIGHT] != weight:
                        self.price(int(link), flows[link], link_costs[link], weight)
                    joining += where(routes.use_routes[use], at, prices[link, JOINING], 0.0)
                for route in range(first, last):
                    if self.takers[np.uint32(route)]:
                        self.weigh_route(route, at, joining)

    @inline
    def on_link(self, link: int, others: float, weight: float, flow: float, cost: float) -> float:
        """The loss of a driver on a link that others load. It costs `cost` at `flow`."""
        now = self.now
        return link_loss(now.costs, now.tolls, link, others, weight, self.spite, flow, cost)

    @inline
    def price(self, link: int, flow: float, cost: float, weight: float) -> None:
        prices = self.prices[link]
        prices[STAYING] = self.on_link(link, max(flow - weight, 0.0), weight, flow, cost)
        prices[JOINING] = self.on_link(link, flow, weight, flow, cost)
        prices[WEIGHT] = weight

    @inline
    def weigh_route(self, route: int, at: int, joining: Floats) -> None:
        """A driver that switches is already counted on the links that the two routes share."""
        routes, loss = self.now.routes, 0.0
        for entry in range(routes.route_bounds[route], routes.route_bounds[route + 1]):
            prices = self.prices[np.uint32(routes.links[np.uint64(entry)])]
            shared = routes.use_routes[np.uint32(routes.use[np.uint64(entry)])]
            joining = joining - where(shared, at, prices[JOINING] - prices[STAYING], 0.0)
            loss += prices[STAYING]
        self.loss[route] = loss
        store(self.gains, routes.row[route] + at, loss - joining)
