"""What the store keeps of a network, so that its results can be drawn without its files."""

import pydantic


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


class NetworkFacts(_Facts):
    drivers: int
    trips: float
    trips_within_zones: float
    equilibrium_cost: float
    optimum_cost: float
    """Of one trip."""
    least_potential: float
    links: LinkFacts
    map: NetworkMap
