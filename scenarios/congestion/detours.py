"""How routes are driven while links are closed."""

import functools

import numpy as np

from ..compiled import Floats, Ints
from .network import Network, Routes
from .solver.shortest_paths import Search, graph_of, grow_tree


def detoured(routes: Routes, network: Network) -> Routes:
    """Each route that meets a closed link goes on from there by the shortest open way.

    At a dead end it turns off at its last node that has such a way.
    """
    if network.closed is None:
        return routes
    closed, costs, tails = network.closed, network.costs.at(0.0), network.tails.tolist()

    @functools.cache
    def tree_from(node: int) -> tuple[Floats, Ints]:
        grow_tree(tree := Search.over(network), graph_of(network), costs, node)
        return tree.distance, tree.via

    @functools.cache
    def way(start: int, end: int) -> list[int]:
        """Empty if there is none."""
        (distance, via), links = tree_from(start), []
        while end != start and distance[end] < np.inf:
            links.append(via.item(end))
            end = tails[links[-1]]
        return links[::-1]

    def detour(route: int) -> list[int]:
        planned, end = routes[route].tolist(), network.destinations.item(routes.pair[route])
        turn = int(closed[routes[route]].argmax())
        while not (rest := way(tails[planned[turn]], end)):
            turn -= 1
        # A way that comes round to a link again leaves out the loop: none is driven twice.
        for at, link in enumerate(planned[:turn]):
            if link in rest:
                return [*planned[:at], *rest[rest.index(link) :]]
        return [*planned[:turn], *rest]

    blocked = np.flatnonzero(routes.sums(closed.astype(np.float64)))
    if not len(blocked):
        return routes
    chosen = np.arange(len(routes))
    chosen[blocked] = len(routes) + np.arange(len(blocked))
    detours = Routes.of([list(map(detour, blocked.tolist()))])
    return Routes.picked([routes, detours], chosen, routes.pair_bounds)
