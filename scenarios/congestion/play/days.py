"""The record of single days, at evenly spaced rounds."""

import numpy as np

from ...compiled import Floats, Floats2, Record, outline
from ..network import route_sum
from ..route_table import Conditions
from ..solved_network import SolvedNetwork
from ..solver.cheapest import Labels, find_cheapest, gap_between

MEASURES = ("mean_cost", "mean_time", "relative_gap")
MOST_DAYS, _FEWEST_DAYS = 1_000, 10
_CHEAP_SEARCHES = 5_000_000
"""A match may always spend so many steps on the days' gaps."""


def day_spacing(solved: SolvedNetwork, drivers: float, rounds: int) -> int:
    """The rounds from one recorded day to the next.

    A day's gap takes a search from each origin. On a large network, fewer days are recorded, so
    that those searches stay a small part of the match.
    """
    network = solved.network
    search = len(np.unique(network.origins)) * len(network.costs)
    play = rounds * (drivers + len(solved.routes.links) / 6)
    days = int(np.clip(max(_CHEAP_SEARCHES, play / 10) / search, _FEWEST_DAYS, MOST_DAYS))
    return -(-rounds // days)


class Days(Record):
    spacing: int
    values: Floats2
    """A row for each of MEASURES, and a column for each recorded day."""
    labels: Labels
    least: Floats
    """The cost of each pair's cheapest route."""

    @classmethod
    def of(cls, solved: SolvedNetwork, spacing: int, rounds: int) -> "Days":
        return cls(
            spacing=spacing,
            values=np.full((len(MEASURES), rounds // spacing), np.nan),
            labels=Labels.over(solved.network),
            least=np.empty(len(solved.network.demand)),
        )

    @outline
    def record(
        self, played: int, now: Conditions, flows: Floats, link_costs: Floats, revenue: float
    ) -> None:
        routes, least = now.routes, self.least
        if not now.has_own_routes:
            find_cheapest(self.labels, now.graph, link_costs, least)
        for pair in range(len(least) if now.has_own_routes else 0):
            least[pair] = np.inf
            for route in range(routes.pair_bounds[pair], routes.pair_bounds[pair + 1]):
                cost = route_sum(routes.route_bounds, routes.links, route, link_costs)
                least[pair] = min(least[pair], cost)
        total = cheapest = trips = 0.0
        for link in range(len(flows)):
            total += flows[link] * link_costs[link]
        for pair in range(len(least)):
            cheapest += now.demand[pair] * least[pair]
            trips += now.demand[pair]
        day = self.values[:, played // self.spacing - 1]
        day[0], day[1] = total / trips, (total - revenue) / trips
        day[2] = gap_between(cheapest, total)
