"""What the store keeps of a network, so that its results can be drawn without its files."""

import pydantic

from ..compiled import Floats


class _Facts(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, defer_build=True)


class NetworkMap(_Facts):
    nodes: list[str]
    positions: list[list[float]] | None
    tails: list[int]
    heads: list[int]
    free_flow: list[float]
    equilibrium_flows: list[float]
    resources: bool
    """Whether it is a game of resources, whose links' nodes mean nothing."""


class LinkFacts(_Facts):
    costs: dict[str, list[float] | list[list[float]]]
    """The fields of the network's `Costs`."""
    optimal_flows: list[float]
    tolls: list[float] | None = None


def toll_columns(flows: Floats, costs: Floats, tolls: Floats | None) -> dict[str, Floats]:
    """The columns that split the links' costs in a table, if tolls are charged."""
    if tolls is None:
        return {}
    return {"time": costs - tolls, "toll": tolls, "revenue": tolls * flows}


class NetworkFacts(_Facts):
    drivers: int
    trips: float
    trips_within_zones: float
    equilibrium_cost: float
    optimum_cost: float
    equilibrium_toll: float = 0.0
    """Of one trip. The equilibrium's cost includes its toll, and the optimum charges none."""
    least_potential: float
    route_set_gap: float = 0.0
    """The relative gap that remains at the equilibrium within the route sets."""
    links: LinkFacts
    map: NetworkMap

    @property
    def reference_times(self) -> dict[str, float]:
        """What a trip costs without its tolls, at each solution."""
        settled = self.equilibrium_cost - self.equilibrium_toll
        return {"Equilibrium": settled, "Optimum": self.optimum_cost}
