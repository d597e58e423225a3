"""A network with its solutions and the routes that drivers may take, each worked out once."""

import bisect
import contextlib
import contextvars
import dataclasses
import functools
import itertools
import threading
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...core.errors import at
from ..compiled import Floats
from .costs import NO_LINKS
from .detours import detoured
from .events import FOREVER, Event, changed_by, demand_factor
from .network import Network, Routes
from .route_sets import equilibrium_routes, free_flow_routes, in_order, merged
from .route_table import Conditions, RouteTable
from .solution_cache import kept
from .solver.assignment import GAP, Assignment, equilibrium, system_optimum
from .solver.cheapest import relative_gap
from .solver.route_list import RouteList
from .solver.shortest_paths import graph_of

RouteSet: TypeAlias = str | Routes
"""The name of a rule, or the routes themselves."""


class Period(NamedTuple):
    """Rounds in which the same events hold."""

    first: int
    last: int
    solved: "SolvedNetwork"
    demand: float
    """The factor on every pair's demand."""


class SolvedNetwork:
    """Raises InputError for events that can't happen on the network.

    Attributes:
        periods: The rounds from 1 on, split wherever an event begins or ends.
        gap: The relative gap to solve to.
        shared: What every match on this network can use again.
    """

    def __init__(
        self,
        network: Network,
        route_set: RouteSet,
        count: int,
        events: tuple[Event, ...] = (),
        usual: "SolvedNetwork | None" = None,
    ) -> None:
        """`usual` is the network that events have changed into this one."""
        self.network, self.route_set, self.count = network, route_set, count
        self.events, self._usual, self.gap = events, usual, GAP
        self.shared: dict[Any, Any] = {}
        for number, event in enumerate(events, 1):
            with at(f"events: event {number}"):
                event.reach(network)
        self._states: dict[tuple[Event, ...], SolvedNetwork] = {(): self}
        firsts = {1, FOREVER + 1, *(each for e in events for each in (e.first, e.last + 1))}
        self.periods = [self._period(a, b - 1) for a, b in itertools.pairwise(sorted(firsts))]

    def _period(self, first: int, last: int) -> Period:
        held = [event for event in self.events if event.first <= first <= event.last]
        changes = tuple(event.model_copy(update={"rounds": None}) for event in held)
        if changes not in self._states:
            with at(f"events: from round {first:,}"):
                network = changed_by(self.network, changes)
            self._states[changes] = SolvedNetwork(network, self.route_set, self.count, usual=self)
        return Period(first, last, self._states[changes], demand_factor(changes))

    def period_of(self, played: int) -> Period:
        """The period of a round, which counts from 1."""
        return self.periods[bisect.bisect_left(self.periods, played, key=lambda each: each.last)]

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the solutions, and builds the compiled tables for itself."""
        compiled = ("table", "conditions")
        return {k: v for k, v in vars(self).items() if k not in compiled} | {"shared": {}}

    def reusing(self, other: "SolvedNetwork") -> "SolvedNetwork":
        """The other network if it is just the same, or else this with any solution that holds."""
        if self.network.digest != other.network.digest:
            return self
        if (self.route_set, self.count, self.events) == (
            other.route_set,
            other.count,
            other.events,
        ):
            return other
        self.equilibrium, self.optimum = other.solutions()
        return self

    @functools.cached_property
    def equilibrium(self) -> Assignment:
        return kept(equilibrium, self.network, self.gap)

    @functools.cached_property
    def optimum(self) -> Assignment:
        return kept(system_optimum, self.network, self.gap)

    def solutions(self) -> tuple[Assignment, Assignment]:
        """The equilibrium and the optimum, which are solved side by side."""

        def solve_equilibrium() -> None:
            with contextlib.suppress(Exception):  # It is raised below, by a second try.
                _ = self.equilibrium

        if "optimum" not in vars(self):
            # A daemon, so that Ctrl-C need not wait for it.
            in_context = contextvars.copy_context().run
            thread = threading.Thread(target=in_context, args=[solve_equilibrium], daemon=True)
            thread.start()
            _ = self.optimum
            thread.join()
        return self.equilibrium, self.optimum

    @functools.cached_property
    def routes(self) -> Routes:
        """Those that drivers choose from, which serve every state that events bring about.

        In such a state they are as driven, with detours. A game of resources keeps its own routes,
        in their order.
        """
        network, rule = self.network, self.route_set
        if self._usual:
            return detoured(self._usual.routes, network)
        if network.allowed is not None:
            return network.allowed
        if isinstance(rule, Routes):
            return in_order(network, RouteList.of(rule, np.zeros(len(rule)))).frozen()
        if rule == "equilibrium":
            return merged(network, [each._from_equilibrium[0] for each in self._states.values()])
        # Capacity and demand change nothing on empty roads.
        empty: dict[bytes, Network] = {}
        for each in (state.network for state in self._states.values()):
            empty.setdefault(np.where(each.closed, np.inf, each.costs.constant).tobytes(), each)  # type: ignore[arg-type]
        sets = [kept(free_flow_routes, n, self.count, rule == "diverse") for n in empty.values()]
        return merged(network, sets)

    @functools.cached_property
    def _from_equilibrium(self) -> tuple[Routes, Floats]:
        return equilibrium_routes(self.network, self.equilibrium, self.count)

    @functools.cached_property
    def equilibrium_flows(self) -> Floats:
        """Each route's flow when no trip has a cheaper route in its set."""
        if self.network.allowed is not None:
            return self.equilibrium.route_flows
        if self.route_set == "equilibrium" and not self.events:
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
        if self._usual and self.routes is self._usual.routes:
            return self._usual.table
        return RouteTable.of(self.routes, len(self.network.costs))

    @functools.cached_property
    def conditions(self) -> Conditions:
        network = self.network
        return Conditions(
            routes=self.table,
            costs=network.costs.table,
            tolls=network.tolls.table if network.tolls else NO_LINKS,
            graph=graph_of(network),
            demand=network.demand,
            has_own_routes=network.allowed is not None,
        )

    def route_name(self, route: int) -> str:
        """Its nodes in order or, in a game of resources, its resources."""
        network, links = self.network, self.routes[route]
        if network.allowed:
            return "+".join(map(str, links))
        stops = [network.tails.item(links[0]), *network.heads[links].tolist()]
        return " → ".join([network.nodes[node] for node in stops])
