"""Positions for a network that has none."""

import numpy as np

from ...scenarios.compiled import Floats2, Longs

_PIVOTS = 30
_SMALL = 100


def lay_out(nodes: int, ends: Longs) -> Floats2:
    """Positions whose distances follow the number of links between the nodes.

    This is Brandes and Pich's pivot MDS, whose time is linear in the links. A force layout takes
    minutes on a city, so it only refines small networks.
    """
    import networkx as nx

    graph: nx.Graph[int] = nx.empty_graph(nodes)
    graph.add_edges_from(ends.T.tolist())
    hops, nearest = np.full((min(_PIVOTS, nodes), nodes), np.nan), np.full(nodes, np.inf)
    linked = np.isin(np.arange(nodes), ends)
    for row in hops:
        pivot = int(np.where(linked, nearest, -1).argmax())
        reached = nx.single_source_shortest_path_length(graph, pivot)
        row[list(reached)] = list(reached.values())
        nearest = np.fmin(nearest, row)
    squares = np.nan_to_num(hops, nan=np.nanmax(hops) + 1) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    positions = axes[:2].T * np.sqrt(sizes[:2])
    if 2 < nodes <= _SMALL and nx.is_connected(graph):
        # Nodes with the same neighbours start on one spot, from which no force would part them.
        jitter = np.random.default_rng(0).normal(0, 0.02 * np.ptp(positions), positions.shape)
        refined = nx.kamada_kawai_layout(graph, pos=dict(enumerate(positions + jitter)))
        positions = np.array([refined[node] for node in range(nodes)])
    return np.asarray(positions)
