"""Wardrop's equilibrium and the system optimum, by a path-based method.

Each iteration adds every pair's cheapest route to those that it uses, and then balances the flows
over those routes. The optimum is the equilibrium under marginal costs.
"""

import dataclasses
import functools

import numpy as np

from ....core.status import report
from ...compiled import Floats, kernel
from ..costs import Costs
from ..network import Network, Routes
from .cheapest import Labels, cheapest, gap_between
from .gradient_projection import balance
from .route_list import RouteList
from .shortest_paths import Graph, graph_of

GAP = 1e-10

# The solver gives up after this many iterations in a row that don't cut the gap by a tenth.
_PATIENCE = 50


@dataclasses.dataclass(frozen=True, eq=False)
class Assignment:
    """Flows that carry all the demand."""

    routes: Routes
    """The routes in use or, for a game given as sets of resources, all the allowed routes."""
    route_flows: Floats
    link_flows: Floats
    relative_gap: float
    """The gap that was reached. An optimum's is in marginal costs."""
    beckmann: float
    total_cost: float
    revenue: float
    """The part of the total cost that is tolls. An optimum charges none."""

    @property
    def total_time(self) -> float:
        return self.total_cost - self.revenue


def equilibrium(network: Network, gap: float = GAP) -> Assignment:
    """The flows at which no trip has a cheaper route.

    If the relative gap stops falling before it reaches `gap`, these are the best flows found.
    """
    return _solve(network, network.costs, gap, "equilibrium")


def system_optimum(network: Network, gap: float = GAP) -> Assignment:
    """The flows with the least total time: a toll only moves money. `gap` is as above."""
    network = network.without_tolls()
    return _solve(network, network.costs.marginal(), gap, "optimum")


def _solve(network: Network, costs: Costs, gap: float, goal: str) -> Assignment:
    routes = _all_or_nothing(network, costs.at(0.0))
    best, best_gap, milestone, idle = routes, np.inf, np.inf, 0
    goal += " within the routes" * (network.allowed is not None)
    iteration = 0
    while True:
        link_flows = _link_flows(network, routes)
        link_costs = costs.at(link_flows)
        renewed, least = _renewed(network, routes, link_costs)
        total = (link_costs * link_flows).sum()
        reached = gap_between((least * network.demand).sum(), total)
        iteration += 1
        report(f"Solving the {goal}: round {iteration:,}, gap {reached:.1e} (to reach {gap:g})")
        if reached < best_gap:
            best, best_gap = routes, reached
        milestone, idle = (reached, 0) if reached < 0.9 * milestone else (milestone, idle + 1)
        if reached <= gap or idle == _PATIENCE:
            return _assignment(network, best, best_gap)
        routes = renewed
        # Balancing much finer than the gap is wasted while routes are still missing. But a sweep
        # underrates the excess where one pair's shift hides it from the next, so a stall asks more.
        balance(routes, costs, link_flows, total * max(reached / 20, gap / 4) / 4**idle)


def _assignment(network: Network, routes: RouteList, gap: float) -> Assignment:
    if network.allowed is None:
        routes = routes.select(np.flatnonzero(routes.flows).astype(np.int32))
    link_flows = _link_flows(network, routes)
    return Assignment(
        routes=routes.frozen(),
        route_flows=routes.flows,
        link_flows=link_flows,
        relative_gap=gap,
        beckmann=network.costs.potential(link_flows),
        total_cost=float((network.costs.at(link_flows) * link_flows).sum()),
        revenue=network.revenue(link_flows),
    )


def _link_flows(network: Network, routes: RouteList) -> Floats:
    return routes.frozen().load(routes.flows, len(network.costs))


def _all_or_nothing(network: Network, link_costs: Floats) -> RouteList:
    """Each pair's whole demand on its cheapest route."""
    if (allowed := network.allowed) is None:
        bounds = np.zeros(len(network.demand) + 1, np.int32)
        none = Routes(bounds, bounds[:1], bounds[:0])
        routes, _ = _renewed(network, RouteList.of(none, np.empty(0)), link_costs)
        routes.flows[:] = network.demand
        return routes
    flows = np.zeros(len(allowed))
    ranked = np.lexsort((allowed.sums(link_costs), allowed.pair))
    flows[ranked[allowed.pair_bounds[:-1]]] = network.demand
    return RouteList.of(allowed, flows)


def _renewed(network: Network, old: RouteList, link_costs: Floats) -> tuple[RouteList, Floats]:
    """The routes in use with each pair's cheapest, and the cost of that."""
    if network.allowed is not None:
        return RouteList.of(network.allowed, old.flows.copy()), cheapest(network, link_costs)
    least = np.empty(old.pairs)
    labels = Labels.over(network, with_routes=True)
    write = functools.partial(_renew, old, labels, graph_of(network), link_costs, least)
    links = 2 * old.end + 16 * old.pairs
    return RouteList.written(write, old.pairs, old.routes + old.pairs, links), least


@kernel
def _renew(
    old: RouteList, labels: Labels, graph: Graph, link_costs: Floats, least: Floats, new: RouteList
) -> None:
    searched = lane = 0
    for pair in range(new.pairs, old.pairs):
        if pair >= searched:
            searched, lane = labels.search(graph, link_costs, pair, least), 0
        elif graph.origins[pair] != graph.origins[pair - 1]:
            lane += 1
        known = False
        for route in range(old.pair_bounds[pair], old.pair_bounds[pair + 1]):
            if old.flows[route] > 0:
                new.add_copy(old, route)
                # The search adds up a route's costs in the same order, so this test is exact.
                known = known or old.cost(route, link_costs) <= least[pair]
        if not known:
            for at in range(labels.trace(graph, pair, lane) - 1, -1, -1):
                new.add_link(labels.queue[at])
            new.end_route(0.0)
        if not new.end_pair():
            return
