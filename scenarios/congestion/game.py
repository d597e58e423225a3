"""A congestion game as a scenario."""

import dataclasses
import os
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from ...core.errors import InputError
from ...core.settings import Real, Share, Whole, relative
from ..base import CheckSetup, Scenario
from ..compiled import Ints
from .arms import Detour, RouteArms
from .facts import LinkFacts, NetworkFacts, NetworkMap, toll_columns
from .network import Network
from .readers import read_network
from .readers.reading import gmns_links
from .readers.routes import MOST_ROUTES, read_routes
from .solved_network import SolvedNetwork
from .solver.assignment import Assignment

if TYPE_CHECKING:
    import pandas as pd

MOST_DRIVERS = 10_000_000
MOST_SEATS = 1_000
_DRIVERS_IN_CHECK = 100
_ROUTE_RULES = ("diverse", "shortest", "equilibrium")
_FILES = ("network", "demand", "route_set")

NETWORK_SETTINGS = frozenset(
    {"network", "demand", "toll_factor", "distance_factor", "first_through_node"}
)
"""Those on which the links' costs and the trips, and so the solutions, depend."""


def _check_seats(seats: Any) -> int | str:
    if isinstance(seats, str) and seats.strip().lower() == "all":
        return "all"
    if type(seats) is not int or not 1 <= seats <= MOST_SEATS:
        raise ValueError(f'must be "all" or a whole number from 1 to {MOST_SEATS:,}, not {seats!r}')
    return seats


def _is_path(given: Path) -> bool:
    """Or else it is the name of something built in."""
    return bool(given.suffix or gmns_links(given))


def _check_route_set(given: Any) -> str | Path:
    if isinstance(given, str) and given.strip().lower() in _ROUTE_RULES:
        return given.strip().lower()
    if isinstance(given, str | os.PathLike) and Path(given).suffix.lower() == ".csv":
        return Path(given).expanduser()
    raise ValueError(f"must be {', '.join(_ROUTE_RULES)} or a .csv file, not {given!r}")


class Congestion(Scenario):
    """Drivers each choose a route, and a link costs the more, the more of them use it."""

    table: ClassVar[str] = "congestion"
    unit: ClassVar[str] = "payoff per trip (minus its cost)"
    function: ClassVar[str] = "route"
    rounds: ClassVar[int] = 5_000
    repetitions: ClassVar[int] = 5

    network: Any = "grid"
    """A built-in's name, a file, a networkx graph or a Network."""
    demand: Any = None
    drivers: Annotated[Whole, pydantic.Field(ge=1, le=MOST_DRIVERS)] | None = None
    """About this many share the demand. The default is one for each trip."""
    routes: Annotated[Whole, pydantic.Field(ge=1, le=MOST_ROUTES)] = 8
    """This many for each pair, where they exist."""
    route_set: Annotated[str | Path, pydantic.PlainValidator(_check_route_set)] = "diverse"
    feedback: Literal["bandit", "links", "full"] = "bandit"
    noise: Share = 0.0
    """The chance that a driver strays, onto any of its routes."""
    seats: Annotated[int | Literal["all"], pydantic.PlainValidator(_check_seats)] = 2
    toll_factor: Annotated[Real, pydantic.Field(ge=0)] = 0.0
    distance_factor: Annotated[Real, pydantic.Field(ge=0)] = 0.0
    first_through_node: Annotated[Whole, pydantic.Field(ge=0)] | None = None
    """No route passes through a node with a lower number."""

    _solved: SolvedNetwork = pydantic.PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        network, factors = self.network, (self.toll_factor, self.distance_factor)
        if not isinstance(network, Network):
            network = read_network(network, self.demand, *factors, Path(), self.first_through_node)
        elif self.demand is not None or any(factors) or self.first_through_node:
            raise InputError("a Network already has its demand and its costs")
        route_set = self.route_set
        if isinstance(route_set, Path) and network.allowed is not None:
            raise InputError(f"{route_set}: a game of resources has its own routes")
        listed = read_routes(route_set, network) if isinstance(route_set, Path) else route_set
        self._solved = SolvedNetwork(network, listed, self.routes)

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path) -> Self:
        files = {key: table[key] for key in _FILES if key in table}
        for key, name in files.items():
            if not isinstance(name, str):
                raise InputError(f"{key} must be a name or a path, in quotes, not {name!r}")
        paths = {key: folder / Path(name).expanduser() for key, name in files.items()}
        located: dict[str, Any] = {key: path for key, path in paths.items() if _is_path(path)}
        return cls(**table | located)

    def changed(self, **changes: Any) -> Self:
        """If the network is the same, nothing is read or solved again."""
        if not NETWORK_SETTINGS.isdisjoint(changes):
            return super().changed(**changes)
        checked = type(self)(network=self._solved.network, **changes)
        game = self.model_copy(update={key: getattr(checked, key) for key in changes})
        route_set = (checked if "route_set" in changes else self)._solved.route_set
        game._solved = self._solved.with_routes(route_set, game.routes)
        return game

    @property
    def solved(self) -> SolvedNetwork:
        """The checked network, with its solutions and its route sets."""
        return self._solved

    @property
    def equilibrium(self) -> Assignment:
        """Wardrop's equilibrium, in which no sliver of traffic gains by switching."""
        return self._solved.equilibrium

    @property
    def optimum(self) -> Assignment:
        """The flows with the least total time, which is the cost without tolls."""
        return self._solved.optimum

    @property
    def price_of_anarchy(self) -> float:
        least = self.optimum.total_time
        return self.equilibrium.total_time / least if least else 1.0

    @property
    def solution(self) -> "pd.DataFrame":
        """Each open link's nodes, its flow and cost at the equilibrium, and its optimal flow."""
        import pandas as pd

        network, flows = self._solved.network, self.equilibrium.link_flows
        return pd.DataFrame(
            {
                "source": [network.nodes[node] for node in network.tails],
                "target": [network.nodes[node] for node in network.heads],
                "flow": flows,
                "cost": (costs := network.costs.at(flows)),
                **toll_columns(flows, costs, network.tolls),
                "optimal_flow": self.optimum.link_flows,
            }
        )

    def title(self) -> str:
        noise = f", noise {self.noise:g}" * bool(self.noise)
        return f"Congestion on {self._solved.network.name}, {self.feedback} feedback{noise}"

    def seats_for(self, entrants: int) -> int:
        return entrants if self.seats == "all" else self.seats

    def seated(self, seats: int) -> Self:
        return self.model_copy(update={"seats": seats})

    def for_check(self) -> CheckSetup:
        game = self.seated(2)
        if 2 * game.learners_per_seat() > _DRIVERS_IN_CHECK:
            game = game.changed(drivers=_DRIVERS_IN_CHECK)
        return CheckSetup(game, "network", ("random", "elp"))

    def learners_per_seat(self) -> int:
        return int(self.drivers_per_seat().sum())

    def panel(self) -> dict[str, str]:
        return {"drivers": "Drivers (or blank for one a trip)"}

    def drivers_per_seat(self) -> Ints:
        """Each pair's share of the drivers, rounded up so that every seat gets as many of them."""
        demand = self._solved.network.demand
        wanted = demand * (self.drivers / demand.sum() if self.drivers else 1)
        seats = self.seats_for(1)
        counts = np.ceil(np.round(wanted / seats, 9)).clip(min=1)
        if (total := counts.sum() * seats) > MOST_DRIVERS + len(demand) * seats:
            raise InputError(
                f"a match has up to {MOST_DRIVERS:,} drivers, not {total:,.0f}; set `drivers`"
            )
        return counts.astype(np.int32)

    def arm_set(self, choice: Hashable = "default") -> RouteArms:
        """All the routes ("default"), those within a Detour, or the one that is `("shortest",)`."""
        solved, key = self._solved, (choice, self.seats, self.drivers, self.feedback)
        if key not in solved.shared:
            drivers, routes = self.drivers_per_seat(), solved.routes
            allowed = np.full(len(routes), choice == "default")
            if isinstance(choice, Detour):
                limit = (1 + choice.most + 1e-6) * solved.pair_costs[routes.pair]
                allowed = solved.route_costs <= limit
            elif choice == ("shortest",):
                free_flow = routes.sums(solved.network.costs.at(0))
                allowed[np.lexsort([free_flow, routes.pair])[routes.pair_bounds[:-1]]] = True
            elif choice != "default":
                raise InputError(
                    "in a network the arms are the routes: leave out `arms`, and give a fixed "
                    'agent the strategy "shortest"'
                )
            solved.shared[key] = RouteArms(solved, allowed, drivers, self.feedback == "full")
        return solved.shared[key]  # type: ignore[no-any-return]

    def to_table(self, folder: Path) -> dict[str, Any]:
        files = {"network": self._solved.network.name}
        for key in _FILES:
            if isinstance(given := getattr(self, key), str | os.PathLike):
                files[key] = relative(given, folder) if _is_path(Path(given)) else str(given)
        return files | self.model_dump(mode="json", exclude=set(_FILES))

    def identity(self) -> Any:
        settings = self.model_dump(include={"drivers", "routes", "feedback", "noise"})
        rule = self._solved.route_set
        settings["route_set"] = rule if isinstance(rule, str) else rule.digest
        return [self.table, self._solved.network.digest, settings]

    def notes(self) -> tuple[str, ...]:
        facts = self._totals()
        trip = "costs {equilibrium_cost:,.3f} at the equilibrium, and {optimum_cost:,.3f}"
        if self._solved.network.tolls is not None:
            facts["time"] = facts["equilibrium_cost"] - facts["equilibrium_toll"]
            trip = (
                "takes {time:,.3f} and pays {equilibrium_toll:,.3f} in tolls at the equilibrium, "
                "and takes {optimum_cost:,.3f}"
            )
        counts = "{drivers:,} drivers make {trips:,.10g} trips."
        sentences = [f"{counts} A trip {trip} at the optimum."]
        if self._solved.network.within_zones:
            sentences += ["{trips_within_zones:,.10g} more trips stay within one zone, on no link."]
        if facts["route_set_gap"] >= 5e-6:
            sentences += [
                "The route sets leave a relative gap of {route_set_gap:.3%}, even when no driver "
                "has a better route in its set. More routes lower it."
            ]
        return (*(each.format(**facts) for each in sentences), *self._solved.network.remarks)

    def _totals(self) -> dict[str, Any]:
        network, trips = self._solved.network, float(self._solved.network.demand.sum())
        return {
            "drivers": int(self.drivers_per_seat().sum()) * self.seats_for(1),
            "trips": trips,
            "trips_within_zones": network.within_zones,
            "equilibrium_cost": self.equilibrium.total_cost / trips,
            "optimum_cost": self.optimum.total_cost / trips,
            "equilibrium_toll": self.equilibrium.revenue / trips,
            "least_potential": self.equilibrium.beckmann,
            "route_set_gap": self._solved.route_set_gap,
        }

    def facts(self) -> dict[str, Any]:
        network = self._solved.network
        costs = {name: each.tolist() for name, each in dataclasses.asdict(network.costs).items()}
        drawn = NetworkMap(
            nodes=list(network.nodes),
            positions=None if network.positions is None else network.positions.tolist(),
            tails=network.tails.tolist(),
            heads=network.heads.tolist(),
            free_flow=network.costs.at(0).tolist(),
            equilibrium_flows=self.equilibrium.link_flows.tolist(),
            resources=network.allowed is not None,
        )
        tolls = None if network.tolls is None else network.tolls.tolist()
        links = LinkFacts(costs=costs, optimal_flows=self.optimum.link_flows.tolist(), tolls=tolls)
        return NetworkFacts(**self._totals(), links=links, map=drawn).model_dump()
