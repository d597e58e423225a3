"""Which pairs have a route."""

import numpy as np
from numpy.typing import NDArray

from ...compiled import Ints


def reachable(
    tails: Ints, heads: Ints, through: NDArray[np.bool_], origins: Ints, destinations: Ints
) -> NDArray[np.bool_]:
    from scipy.sparse import csgraph, csr_array

    # Links leave from a copy of each node that can't be passed through, which no link enters.
    size = 2 * len(through)
    exits = np.arange(len(through)) + np.where(through, 0, len(through))
    ends = exits[tails].astype(np.int32), heads
    graph = csr_array((np.ones(len(tails)), ends), shape=(size, size))

    def reached(start: int, backwards: bool = False) -> NDArray[np.bool_]:
        seen = np.zeros(size, np.bool_)
        links = graph.T if backwards else graph
        seen[csgraph.breadth_first_order(links, start, return_predecessors=False)] = True
        return seen

    # Nearly every pair of a road network can go by way of its core, which takes two searches.
    parts = csgraph.connected_components(graph, connection="strong")[1]
    core = int(np.argmax(parts == np.bincount(parts).argmax()))
    starts = exits[origins]
    found: NDArray[np.bool_] = reached(core, backwards=True)[starts] & reached(core)[destinations]
    rest = np.flatnonzero(~found)
    rest = rest[np.argsort(starts[rest])]
    for rows in np.split(rest, np.unique(starts[rest], return_index=True)[1])[1:]:
        found[rows] = reached(int(starts[rows[0]]))[destinations[rows]]
    return found
