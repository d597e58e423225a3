"""The compiled loop: day after day of traffic."""

import numpy as np

from ..compiled import Floats, Longs, Record, inline, kernel
from .convoy import Convoy
from .motives import Motive
from .roads import RouteTable

DONE = -1


class Traffic(Record):
    routes: RouteTable
    weight: Floats
    """The demand that each driver of a pair carries."""
    convoys: tuple[Convoy, ...]
    motives: tuple[Motive, ...]
    """One for each spite among the seats."""
    takers: Longs
    route_costs: Floats
    flows: Floats
    link_costs: Floats
    round: int = 0
    total_flows: Floats
    total_highest: float = 0.0
    """The sum, over the rounds, of the highest cost that a driver met."""

    @classmethod
    def of(cls, convoys: list[Convoy]) -> "Traffic":
        motive = convoys[0].motive
        flows, link_costs, total_flows = np.zeros((3, len(motive.prices)))
        return cls(
            routes=motive.routes,
            weight=motive.weight,
            convoys=tuple(convoys),
            motives=tuple(dict.fromkeys(convoy.motive for convoy in convoys)),
            takers=np.zeros(len(motive.loss), np.int64),
            route_costs=np.zeros(len(motive.loss)),
            flows=flows,
            link_costs=link_costs,
            total_flows=total_flows,
        )

    @inline
    def drive(self) -> None:
        """From each route's takers to the links' flows, and the costs of the routes in use."""
        routes, flows = self.routes, self.flows
        for link in range(len(flows)):
            flows[link] = 0
        for pair in range(len(self.weight)):
            for route in range(routes.pair_bounds[pair], routes.pair_bounds[pair + 1]):
                flow = self.takers[route] * self.weight[pair]
                if flow:
                    for entry in range(routes.route_bounds[route], routes.route_bounds[route + 1]):
                        flows[np.uint32(routes.links[np.uint64(entry)])] += flow
        for link in range(len(flows)):
            self.link_costs[link] = routes.costs.cost(link, flows[link])
            self.total_flows[link] += flows[link]
        highest = 0.0
        for route in range(len(self.takers)):
            if self.takers[route]:
                cost = 0.0
                for entry in range(routes.route_bounds[route], routes.route_bounds[route + 1]):
                    cost += self.link_costs[np.uint32(routes.links[np.uint64(entry)])]
                self.route_costs[route] = cost
                highest = max(highest, cost)
        self.total_highest += highest


@kernel
def play(traffic: Traffic, until: int) -> int:
    """Play up to a round. Returns DONE, or the seat whose agent failed."""
    convoys, seats = traffic.convoys, len(traffic.convoys)
    while traffic.round < until:
        for route in range(len(traffic.takers)):
            traffic.takers[route] = 0
        for seat in range(seats):
            if not convoys[seat].hooks.choose():
                return seat
            convoys[seat].set_off(traffic.takers)
        traffic.drive()
        for motive in range(len(traffic.motives)):
            traffic.motives[motive].weigh(traffic.flows, traffic.link_costs, traffic.takers)
        traffic.round += 1
        lowest, runner_up, winner = np.inf, np.inf, 0
        for seat in range(seats):
            convoy = convoys[seat]
            convoy.arrive(traffic.route_costs)
            if len(convoy.segments.drivers):
                convoy.show_links(traffic.flows, traffic.link_costs)
            convoy.look_back()
            convoy.hooks.fleet.round += 1
            if not convoy.hooks.learn():
                return seat
            winner = seat if convoy.cost < lowest else winner
            lowest, runner_up = min(lowest, convoy.cost), min(runner_up, max(lowest, convoy.cost))
        # Equal costs that are summed over different routes differ by rounding.
        convoys[winner].wins += lowest * (1 + 1e-12) < runner_up
    return DONE
