"""What the store keeps of a network, so that its results can be drawn without its files."""

import dataclasses
from typing import Any

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from ..compiled import Floats
from .costs import Costs
from .events import FOREVER
from .solved_network import SolvedNetwork

_Terms = dict[str, list[float] | list[list[float]]]
"""The fields of a `Costs`."""


class _Facts(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, defer_build=True)


class NetworkMap(_Facts):
    nodes: list[str]
    positions: list[list[float]] | None
    tails: list[int]
    heads: list[int]
    equilibrium_flows: list[float]
    resources: bool
    """Whether it is a game of resources, whose links' nodes mean nothing."""


class LinkFacts(_Facts):
    costs: _Terms
    optimal_flows: list[float]
    tolls: _Terms | None = None
    capacities: list[float | None] | None = None
    closed: list[int] = []


class PeriodFacts(_Facts):
    """What a trip costs without its tolls at each solution, from a round on."""

    first: int
    equilibrium_time: float
    optimum_time: float


class EventFacts(_Facts):
    first: int
    last: int
    label: str


class NetworkFacts(_Facts):
    """`links` and `map` are as in a match's last round. The totals are those without events."""

    drivers: int
    trips: float
    trips_within_zones: float
    equilibrium_cost: float
    optimum_cost: float
    equilibrium_toll: float = 0.0
    """Of one trip. The equilibrium's cost includes its toll, and the optimum charges none."""
    route_set_gap: float = 0.0
    """The relative gap that remains at the equilibrium within the route sets."""
    has_tolls: bool = False
    """Whether any is charged in any round."""
    day_spacing: int = 0
    """The rounds between recorded days, or 0 in a store that has none."""
    periods: list[PeriodFacts] = []
    events: list[EventFacts] = []
    links: LinkFacts
    map: NetworkMap

    def reference_times(self, rounds: ArrayLike) -> dict[str, Floats]:
        """What a trip costs without its tolls at each solution, in each of some rounds."""
        usual = 0, self.equilibrium_cost - self.equilibrium_toll, self.optimum_cost
        later = [(each.first, each.equilibrium_time, each.optimum_time) for each in self.periods]
        firsts, *times = np.array([usual, *later]).T
        periods = firsts.searchsorted(rounds, side="right") - 1
        return {"Equilibrium": times[0][periods], "Optimum": times[1][periods]}


def toll_columns(flows: Floats, costs: Floats, tolls: Floats) -> dict[str, Floats]:
    """The columns that split the links' costs in a table."""
    return {"time": costs - tolls, "toll": tolls, "revenue": tolls * flows}


def facts_of(solved: SolvedNetwork, drivers: int, rounds: int | None, spacing: int) -> NetworkFacts:
    trips, end = float(solved.network.demand.sum()), rounds or FOREVER
    periods = [each for each in solved.periods if each.first <= end]
    last = periods[-1].solved if rounds else solved
    for each in (solved, *(period.solved for period in periods)):
        each.solutions()
    return NetworkFacts(
        drivers=drivers,
        trips=trips,
        trips_within_zones=solved.network.within_zones,
        equilibrium_cost=solved.equilibrium.total_cost / trips,
        optimum_cost=solved.optimum.total_cost / trips,
        equilibrium_toll=solved.equilibrium.revenue / trips,
        route_set_gap=solved.route_set_gap,
        has_tolls=any(each.solved.network.tolls for each in periods),
        day_spacing=spacing,
        periods=[
            PeriodFacts(
                first=each.first,
                equilibrium_time=each.solved.equilibrium.total_time / (trips * each.demand),
                optimum_time=each.solved.optimum.total_time / (trips * each.demand),
            )
            for each in periods
        ],
        events=[
            EventFacts(first=e.first, last=min(e.last, end), label=e.label) for e in solved.events
        ],
        links=_links(last),
        map=_map(last),
    )


def _terms(costs: Costs) -> dict[str, Any]:
    return {name: each.tolist() for name, each in dataclasses.asdict(costs).items()}


def _links(solved: SolvedNetwork) -> LinkFacts:
    network, capacities = solved.network, None
    if network.capacities is not None:
        capacities = [each if 0 < each < np.inf else None for each in network.capacities.tolist()]
    return LinkFacts(
        costs=_terms(network.costs),
        optimal_flows=solved.optimum.link_flows.tolist(),
        tolls=_terms(network.tolls) if network.tolls else None,
        capacities=capacities,
        closed=[] if network.closed is None else np.flatnonzero(network.closed).tolist(),
    )


def _map(solved: SolvedNetwork) -> NetworkMap:
    network = solved.network
    return NetworkMap(
        nodes=list(network.nodes),
        positions=None if network.positions is None else network.positions.tolist(),
        tails=network.tails.tolist(),
        heads=network.heads.tolist(),
        equilibrium_flows=solved.equilibrium.link_flows.tolist(),
        resources=network.allowed is not None,
    )
