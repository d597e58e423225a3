"""The routes that drivers choose from, in the order of their free-flow costs."""

from typing import Any

import numpy as np

from ...core.status import report
from ..compiled import Floats
from .network import Network, Routes
from .route_search import by_link_penalty, with_next_cheapest
from .solver.assignment import Assignment
from .solver.route_list import RouteList

# A route with less than this share of its pair's demand is a leftover of the solver's.
_DUST = 1e-6


def free_flow_routes(network: Network, count: int, diverse: bool) -> Routes:
    """For each pair, `count` routes where they exist: varied ones, or else the shortest."""
    report(f"Finding {count} routes for each of {len(network.demand):,} pairs")
    costs = network.costs.at(0.0)
    known = by_link_penalty(network, costs, count if diverse else 1)
    return in_order(network, with_next_cheapest(network, costs, known, count)).frozen()


def equilibrium_routes(
    network: Network, solved: Assignment, at_least: int
) -> tuple[Routes, Floats]:
    """Each pair's routes, and the equilibrium's flow on each.

    A pair gets every route that the equilibrium uses and then, up to `at_least`, the cheapest
    others at the equilibrium's costs.
    """
    used, costs = _without_dust(network, solved), network.costs.at(solved.link_flows)
    ordered = in_order(network, with_next_cheapest(network, costs, used, at_least))
    return ordered.frozen(), ordered.flows


def in_order(network: Network, found: RouteList) -> RouteList:
    return found.select(_order(network, [found.frozen()])[0].astype(np.int32))


def merged(network: Network, sets: list[Routes]) -> Routes:
    """Every route of several sets, once."""
    if len(sets) == 1:
        return sets[0]
    order, pair, mark = _order(network, sets)
    new = order[(np.diff(pair[order], prepend=-1) != 0) | (np.diff(mark[order], prepend=-1) != 0)]
    bounds = pair[new].searchsorted(np.arange(len(network.demand) + 1))
    return Routes.picked(sets, new, bounds.astype(np.int32))


def _order(network: Network, sets: list[Routes]) -> tuple[Any, Any, Any]:
    """The routes' order, with each one's pair and a number that no other route has.

    Ties go by that number, so that a route's place says nothing of how it was found.
    """
    pair = np.concatenate([each.pair for each in sets])
    mark, cost = (
        np.concatenate([each.sums(values) for each in sets])
        for values in (np.sqrt(np.arange(len(network.costs)) + np.pi), network.costs.at(0.0))
    )
    return np.lexsort((mark, cost, pair)), pair, mark


def _without_dust(network: Network, solved: Assignment) -> RouteList:
    pair = solved.routes.pair
    kept = np.flatnonzero(solved.route_flows > _DUST * network.demand[pair]).astype(np.int32)
    used = RouteList.of(solved.routes, solved.route_flows).select(kept)
    used.flows *= (network.demand / np.bincount(pair[kept], used.flows))[pair[kept]]
    return used
