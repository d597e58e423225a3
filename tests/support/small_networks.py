"""Small networks, and their routes by enumeration."""

import dataclasses

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from outbid.scenarios.congestion.costs import Costs
from outbid.scenarios.congestion.network import Network, Routes


def network_of(links, costs, trips, zones=()):
    """From (tail, head) pairs and {(origin, destination): demand}. No route crosses a zone."""
    nodes = range(np.max(links) + 1)
    pairs = sorted(trips)
    return Network(
        "small",
        tuple(map(str, nodes)),
        ~np.isin(nodes, zones),
        *np.array(links, np.int32).T.copy(),
        costs,
        *np.array(pairs, np.int32).T.copy(),
        np.array([trips[pair] for pair in pairs], float),
    )


def resources_of(polynomials, pairs):
    """A game in which each pair has one trip, and a list of routes."""
    trips = {(0, 1 + pair): 1 for pair in range(len(pairs))}
    network = network_of([(0, len(pairs))] * len(polynomials), Costs.polynomial(polynomials), trips)
    return dataclasses.replace(network, allowed=Routes.of(pairs))


def listed(routes):
    """Each pair's routes, as tuples of links."""
    bounds = zip(routes.pair_bounds, routes.pair_bounds[1:], strict=False)
    return [[tuple(routes[route].tolist()) for route in range(*span)] for span in bounds]


def _loop_free(links, zones, origin, destination):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from([origin, destination])
    for link, (tail, head) in enumerate(links):
        if tail == origin or tail not in zones:
            graph.add_edge(tail, head, link)
    paths = nx.all_simple_edge_paths(graph, origin, destination)
    return [tuple(link for _, _, link in path) for path in paths]


def all_routes(network):
    """Each pair's loop-free routes."""
    links = list(zip(network.tails, network.heads, strict=True))
    zones = set(np.flatnonzero(~network.through))
    pairs = zip(network.origins, network.destinations, strict=True)
    return [_loop_free(links, zones, *pair) for pair in pairs]


@st.composite
def networks(draw, b=(0, 0.15, 1), powers=(0, 1, 2, 4, 4.5)):
    """With zones, parallel links, loops, free links and ties."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    nodes = random.integers(2, 8)
    links = [(0, 1), *random.integers(nodes, size=(3 * nodes, 2)).tolist()]
    zones = np.flatnonzero(random.random(nodes) < 0.2)
    ends = [(0, 1), *map(tuple, random.integers(nodes, size=(6, 2)).tolist())]
    trips = {
        pair: random.uniform(0.5, 6)
        for pair in ends
        if pair[0] != pair[1] and _loop_free(links, zones, *pair)
    }
    columns = ((0, 1, 1, 2, 3.7), (1, 2, 5), b, powers)
    costs = Costs.bpr(*(random.choice(column, len(links)) for column in columns))
    return network_of(links, costs, trips, zones)


def city(side, trips):
    """A grid of two-way streets, with the same number of trips between all its corners."""
    links = list(
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)).to_directed().edges
    )
    random = np.random.default_rng(1)
    costs = Costs.bpr(
        random.uniform(1, 2, len(links)), random.choice([1, 2, 6], len(links)), 0.15, 4
    )
    nodes = range(side * side)
    return network_of(links, costs, {(a, b): trips for a in nodes for b in nodes if a != b})
