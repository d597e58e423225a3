"""A network's routes and costs, as the compiled loop reads them."""

import numpy as np

from ..compiled import Bits2, Floats, Ints, Longs, Record, kernel
from ..compiled.simd import padded
from .costs import CostTable
from .network import Routes
from .solver.shortest_paths import Graph


class RouteTable(Record):
    """A *use* is a link on any route of one pair."""

    pair_bounds: Ints
    route_bounds: Ints
    links: Ints
    use: Ints
    """The use that each entry of `links` is."""
    use_bounds: Longs
    """Where each pair's uses begin."""
    use_link: Ints
    use_routes: Bits2
    """The routes of its pair that each use lies on."""
    row: Longs
    """Where each route's row begins, in a table with a padded vector over its pair's routes."""

    @classmethod
    def of(cls, routes: Routes, links: int) -> "RouteTable":
        from scipy.sparse import csr_array

        counts = np.diff(routes.pair_bounds)
        entries = np.ones(len(routes.links), np.bool_)
        bounds = routes.route_bounds[routes.pair_bounds]
        uses = csr_array((entries, routes.links, bounds), (len(counts), links), copy=True)
        uses.sum_duplicates()
        table = cls(
            pair_bounds=routes.pair_bounds,
            route_bounds=routes.route_bounds,
            links=routes.links,
            use=np.empty_like(routes.links),
            use_bounds=uses.indptr.astype(np.int64),
            use_link=uses.indices.astype(np.int32),
            use_routes=np.zeros((uses.nnz, -(-counts.max() // 64)), np.uint64),
            row=np.append(0, padded(counts)[routes.pair].cumsum()),
        )
        _join_uses(table, np.empty(links, np.int32))
        return table


class Conditions(Record):
    """All that an event may change."""

    routes: RouteTable
    """As they are driven, with any detours."""
    costs: CostTable
    tolls: CostTable
    """The part of the costs that is tolls. It has no links if none is charged."""
    graph: Graph
    demand: Floats
    has_own_routes: bool
    """Whether it is a game of resources, which has no routes beyond these."""


@kernel
def _join_uses(table: RouteTable, use_of: Ints) -> None:
    """Fill in `use` and `use_routes`. `use_of` is room for a number for each link."""
    for pair in range(len(table.pair_bounds) - 1):
        for use in range(table.use_bounds[pair], table.use_bounds[pair + 1]):
            use_of[table.use_link[use]] = use
        first = table.pair_bounds[pair]
        for rank in range(table.pair_bounds[pair + 1] - first):
            for at in range(table.route_bounds[first + rank], table.route_bounds[first + rank + 1]):
                table.use[at] = use_of[table.links[at]]
                table.use_routes[table.use[at], rank >> 6] |= np.uint64(1) << np.uint64(rank & 63)
