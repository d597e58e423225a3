"""A network with its solutions and the routes that drivers may take, each worked out once."""

import dataclasses
import functools
from typing import Any, TypeAlias

import numpy as np

from ..compiled import Bits2, Floats, Ints, Longs, Record, kernel
from ..compiled.simd import padded
from .costs import CostTable
from .network import Network, Routes
from .route_sets import equilibrium_routes, free_flow_routes, in_order
from .solution_cache import kept
from .solver.assignment import GAP, Assignment, equilibrium, system_optimum
from .solver.route_list import RouteList
from .solver.shortest_paths import relative_gap


class RouteTable(Record):
    """The routes, as compiled code reads them. A *use* is a link on any route of one pair."""

    costs: CostTable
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


RouteSet: TypeAlias = str | Routes
"""The name of a rule, or the routes themselves."""


class SolvedNetwork:
    def __init__(self, network: Network, route_set: RouteSet, count: int) -> None:
        self.network, self.route_set, self.count = network, route_set, count
        self.gap = GAP
        """The relative gap to solve to."""
        self.shared: dict[Any, Any] = {}
        """What every match on these roads can use again."""

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the solutions, and builds the compiled tables for itself."""
        kept = {name: value for name, value in vars(self).items() if name != "table"}
        return kept | {"shared": {}}

    def with_routes(self, route_set: RouteSet, count: int) -> "SolvedNetwork":
        """These roads or, for other routes, new ones with the same solutions."""
        if (route_set, count) == (self.route_set, self.count):
            return self
        solved = SolvedNetwork(self.network, route_set, count)
        solved.equilibrium, solved.optimum = self.equilibrium, self.optimum
        return solved

    @functools.cached_property
    def equilibrium(self) -> Assignment:
        return kept(equilibrium, self.network, self.gap)

    @functools.cached_property
    def optimum(self) -> Assignment:
        return kept(system_optimum, self.network, self.gap)

    @functools.cached_property
    def routes(self) -> Routes:
        """Those that drivers choose from. A game of resources keeps its own, in their order."""
        network, rule = self.network, self.route_set
        if network.allowed is not None:
            return network.allowed
        if isinstance(rule, Routes):
            return in_order(network, RouteList.of(rule, np.zeros(len(rule)))).frozen()
        if rule == "equilibrium":
            return self._from_equilibrium[0]
        return kept(free_flow_routes, network, self.count, rule == "diverse")

    @functools.cached_property
    def _from_equilibrium(self) -> tuple[Routes, Floats]:
        return equilibrium_routes(self.network, self.equilibrium, self.count)

    @functools.cached_property
    def equilibrium_flows(self) -> Floats:
        """Each route's flow when no trip has a cheaper route in its set."""
        if self.network.allowed is not None:
            return self.equilibrium.route_flows
        if self.route_set == "equilibrium":
            return self._from_equilibrium[1]
        within = dataclasses.replace(self.network, allowed=self.routes)
        return kept(equilibrium, within, self.gap).route_flows

    @functools.cached_property
    def route_set_gap(self) -> float:
        """The whole network's relative gap at those flows."""
        flows = self.routes.load(self.equilibrium_flows, len(self.network.costs))
        return relative_gap(self.network, flows)

    @functools.cached_property
    def route_costs(self) -> Floats:
        """Each route's cost at the equilibrium."""
        return self.routes.sums(self.network.costs.at(self.equilibrium.link_flows))

    @functools.cached_property
    def pair_costs(self) -> Floats:
        """The cost of each pair's cheapest route at the equilibrium."""
        return np.minimum.reduceat(self.route_costs, self.routes.pair_bounds[:-1])

    @functools.cached_property
    def reward_scales(self) -> Floats:
        """For each pair, the cost that earns half the reward: its routes' mean on empty roads.

        Where that is 0, it is their mean when all trips are spread evenly.
        """
        routes, costs = self.routes, self.network.costs
        if self.route_set == "equilibrium":
            scales = self.pair_costs
        else:
            counts = np.diff(routes.pair_bounds)
            even = routes.load((self.network.demand / counts)[routes.pair], len(costs))
            empty, loaded = (
                np.bincount(routes.pair, routes.sums(costs.at(flows))) / counts
                for flows in (0.0, even)
            )
            scales = np.where(empty > 0, empty, loaded)
        return np.where(scales > 0, scales, scales.mean() or 1.0)

    @functools.cached_property
    def table(self) -> RouteTable:
        from scipy.sparse import csr_array

        routes, links = self.routes, len(self.network.costs)
        counts = np.diff(routes.pair_bounds)
        entries = np.ones(len(routes.links), np.bool_)
        bounds = routes.route_bounds[routes.pair_bounds]
        uses = csr_array((entries, routes.links, bounds), (len(counts), links), copy=True)
        uses.sum_duplicates()
        table = RouteTable(
            costs=self.network.costs.table,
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

    def route_name(self, route: int) -> str:
        """Its nodes in order or, in a game of resources, its resources."""
        network, links = self.network, self.routes[route]
        if network.allowed:
            return "+".join(map(str, links))
        stops = [network.tails.item(links[0]), *network.heads[links].tolist()]
        return " → ".join([network.nodes[node] for node in stops])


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
