"""A congestion game as a scenario."""

import os
from collections.abc import Hashable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from ...core.errors import InputError
from ...core.settings import Real, Share, Whole, relative
from ..base import CheckSetup, Scenario
from ..compiled import Ints
from ..compiled.simd import LANES, padded
from .arms import Detour, RouteArms
from .events import Event, read_events
from .facts import NetworkFacts, facts_of, toll_columns
from .network import Network
from .notes import notes_on
from .play.days import day_spacing
from .readers import read_network
from .readers.reading import gmns_links
from .readers.routes import MOST_ROUTES, read_routes
from .shares import check_roster, parts, read_shares
from .solved_network import SolvedNetwork
from .solver.assignment import Assignment

if TYPE_CHECKING:
    import pandas as pd

MOST_DRIVERS = 10_000_000
MOST_SEATS = 1_000
_BYTES_AN_ARM = {"bandit": 75, "full": 75, "links": 190}
"""For each route of each driver, as measured with `elp`, which keeps the most."""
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


def _in_lower_case(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _is_path(given: Path) -> bool:
    """Whether a name is of a file or a GMNS folder, and not of something built in."""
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
    fleet_function: ClassVar[str] = "drive"
    least_spite: ClassVar[float] = -1.0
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
    shares: Annotated[dict[str, float] | None, pydantic.BeforeValidator(read_shares)] = None
    """Each entrant's part of the demand. Those that it leaves out split the rest."""
    tolls: Annotated[Literal["marginal"] | None, pydantic.BeforeValidator(_in_lower_case)] = None
    events: Annotated[tuple[Event, ...], pydantic.BeforeValidator(read_events)] = ()
    toll_factor: Annotated[Real, pydantic.Field(ge=0)] = 0.0
    distance_factor: Annotated[Real, pydantic.Field(ge=0)] = 0.0
    first_through_node: Annotated[Whole, pydantic.Field(ge=0)] | None = None
    """No route passes through a node with a lower number."""

    _read: Network = pydantic.PrivateAttr()
    """The network before marginal tolls."""
    _solved: SolvedNetwork = pydantic.PrivateAttr()
    _parts: tuple[Fraction, ...] = ()
    """The seats' shares, from the seat whose view this is. Without them, all are equal."""
    _rounds: int | None = None
    """The matches' length, once a tournament has set it."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _shares_seat_all(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("shares") and _check_seats(given.setdefault("seats", "all")) != "all":
            raise ValueError('shares divide one match among all the entrants; set seats = "all"')
        return given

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
        self._read, network = network, network.with_marginal_tolls() if self.tolls else network
        self._solved = SolvedNetwork(network, listed, self.routes, self.events)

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
        if NETWORK_SETTINGS.isdisjoint(changes):
            kept = (NETWORK_SETTINGS | {"route_set"}) - changes.keys()
            given = {key: getattr(self, key) for key in self.model_fields_set}
            rules = {key: value for key, value in given.items() if key not in kept}
            game = type(self)(network=self._read, **rules | changes)
            files = {key: given[key] for key in given.keys() & kept}
            game = game.model_copy(update={"network": self.network} | files)
            route_set = (self if "route_set" in kept else game)._solved.route_set
            solved = SolvedNetwork(game._solved.network, route_set, game.routes, game.events)
            game._solved = solved.reusing(self._solved)
        else:
            game = super().changed(**changes)
        game._parts = self._parts if game.seats == self.seats else ()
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
        selfish, least = (each.total_time for each in self._solved.solutions())
        return selfish / least if least else 1.0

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
                **(toll_columns(flows, costs, network.tolls.at(flows)) if network.tolls else {}),
                "optimal_flow": self.optimum.link_flows,
            }
        )

    def title(self) -> str:
        noise = f", noise {self.noise:g}" * bool(self.noise)
        rules = f"{self.feedback} feedback{noise}{', marginal tolls' * bool(self.tolls)}"
        return f"Congestion on {self._solved.network.name}, {rules}"

    def seats_for(self, entrants: int) -> int:
        return entrants if self.seats == "all" else self.seats

    def seated(self, seats: int) -> Self:
        game = self.model_copy(update={"seats": seats, "shares": None})
        game._parts = self._parts if len(self._parts) == seats else ()
        return game

    def absent(self, names: Sequence[str]) -> list[str]:
        if self.shares:
            check_roster(self.shares, names)
        return [name for name, share in (self.shares or {}).items() if not share]

    def for_roster(self, names: Sequence[str], rounds: int) -> Self:
        game = self.for_line_up(names) if self.shares else super().for_roster(names, rounds)
        game._rounds = rounds
        return game

    def for_line_up(self, names: Sequence[str]) -> Self:
        """The scenario in which each of these entrants has a seat, with its share."""
        game = self.seated(len(names))
        if self.shares:
            game._parts = parts(self.shares, names)
            if not all(game._parts):
                raise InputError(f"shares: {names[game._parts.index(Fraction(0))]!r} has none")
        return game

    def seen_from(self, turn: int) -> Self:
        """The game as the seat at this position has it."""
        if not self._parts:
            return self
        game = self.model_copy()
        game._parts = self._parts[turn:] + self._parts[:turn]
        return game

    @property
    def share(self) -> Fraction:
        """The first seat's part of the demand."""
        return self._parts[0] if self._parts else Fraction(1, self.seats_for(1))

    def for_check(self) -> CheckSetup:
        game = self.seated(2)
        if 2 * game.learners_per_seat() > _DRIVERS_IN_CHECK:
            game = game.changed(drivers=_DRIVERS_IN_CHECK)
        return CheckSetup(game, "network", ("random", "elp"))

    def learners_per_seat(self) -> int:
        return int(self.drivers_per_seat().sum())

    def match_bytes(self, seats: int, rounds: int, keeps_history: bool) -> tuple[int, str]:
        drivers = self.seated(1).drivers_per_seat().astype(np.int64)
        arms = drivers @ padded(np.diff(self._solved.routes.pair_bounds))
        return int(_BYTES_AN_ARM[self.feedback] * arms), "drivers" + " or routes" * (
            self.routes > LANES
        )

    def panel(self) -> dict[str, str]:
        return {"drivers": "Drivers (or blank for one a trip)"}

    def drivers_per_seat(self) -> Ints:
        """The first seat's share of each pair's drivers, rounded up."""
        demand = self._solved.network.demand
        wanted = demand * (self.drivers / demand.sum() if self.drivers else 1)
        if round(total := wanted.sum()) > MOST_DRIVERS:
            raise InputError(
                f"a match has up to {MOST_DRIVERS:,} drivers, not {total:,.0f}; set `drivers`"
            )
        return np.ceil(np.round(wanted * float(self.share), 9)).clip(min=1).astype(np.int32)

    def day_spacing(self, rounds: int) -> int:
        """The rounds between the days that a match of this length records."""
        drivers = self.drivers or float(self._solved.network.demand.sum())
        return day_spacing(self._solved, drivers, rounds)

    def arm_set(self, choice: Hashable = "default") -> RouteArms:
        """All the routes ("default"), those within a Detour, or the one that is `("shortest",)`."""
        solved, key = self._solved, (choice, self.share, self.drivers)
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
            solved.shared[key] = RouteArms(solved, allowed, drivers, self.share)
        return solved.shared[key]  # type: ignore[no-any-return]

    def to_table(self, folder: Path) -> dict[str, Any]:
        files = {"network": self._solved.network.name}
        for key in _FILES:
            if isinstance(given := getattr(self, key), str | os.PathLike):
                files[key] = relative(given, folder) if _is_path(Path(given)) else str(given)
        return files | self.model_dump(mode="json", exclude=set(_FILES))

    def identity(self) -> Any:
        settings = self.model_dump(
            mode="json", include={"drivers", "routes", "feedback", "noise", "shares", "events"}
        )
        rule = self._solved.route_set
        settings["route_set"] = rule if isinstance(rule, str) else rule.digest
        return [self.table, self._solved.network.digest, settings]

    def notes(self) -> tuple[str, ...]:
        return (*notes_on(self._facts(), self._rounds), *self._solved.network.remarks)

    def facts(self) -> dict[str, Any]:
        return self._facts().model_dump()

    def _facts(self) -> NetworkFacts:
        seats = list(map(self.seen_from, range(len(self._parts)))) or [self]
        drivers = sum(each.learners_per_seat() for each in seats)
        drivers *= 1 if self._parts else self.seats_for(1)
        spacing = self.day_spacing(self._rounds) if self._rounds else 0
        return facts_of(self._solved, drivers, self._rounds, spacing)
