"""The compiled loop: day after day of traffic."""

import numpy as np

from ...compiled import Floats, Record, inline, kernel, outline
from ..network import add_flow, route_sum
from ..route_table import Conditions
from .days import Days
from .route_losses import RouteLosses
from .seat_drivers import SeatDrivers

DONE = -1


class Traffic(Record):
    now: Conditions
    all_drivers: tuple[SeatDrivers, ...]
    groups: tuple[RouteLosses, ...]
    """One for each spite and share among the seats."""
    days: Days
    route_flows: Floats
    route_costs: Floats
    route_tolls: Floats
    flows: Floats
    link_costs: Floats
    link_tolls: Floats
    round: int = 0
    total_flows: Floats
    total_highest: float = 0.0
    """The sum, over the rounds, of the highest cost that a driver met."""

    @classmethod
    def of(cls, all_drivers: list[SeatDrivers], groups: list[RouteLosses], days: Days) -> "Traffic":
        flows, link_costs, link_tolls, total_flows = np.zeros((4, len(groups[0].prices)))
        route_flows, route_costs, route_tolls = np.zeros((3, len(groups[0].loss)))
        return cls(
            now=groups[0].now,
            all_drivers=tuple(all_drivers),
            groups=tuple(groups),
            days=days,
            route_flows=route_flows,
            route_costs=route_costs,
            route_tolls=route_tolls,
            flows=flows,
            link_costs=link_costs,
            link_tolls=link_tolls,
            total_flows=total_flows,
        )

    @inline
    def drive(self) -> None:
        """From each route's takers to the links' flows, and the costs of the routes in use."""
        routes, flows, route_flows = self.now.routes, self.flows, self.route_flows
        for link in range(len(flows)):
            flows[link] = 0
        for pair in range(len(routes.pair_bounds) - 1):
            for route in range(routes.pair_bounds[pair], routes.pair_bounds[pair + 1]):
                flow = 0.0
                for group in range(len(self.groups)):
                    takers = self.groups[group].takers[np.uint32(route)]
                    flow += takers * self.groups[group].weight[pair]
                route_flows[np.uint32(route)] = flow
                if flow:
                    add_flow(routes.route_bounds, routes.links, route, flow, flows)
        for link in range(len(flows)):
            self.link_costs[link] = self.now.costs.cost(link, flows[link])
            self.total_flows[link] += flows[link]
        highest = 0.0
        for route in range(len(route_flows)):
            if route_flows[route]:
                cost = route_sum(routes.route_bounds, routes.links, route, self.link_costs)
                self.route_costs[route] = cost
                highest = max(highest, cost)
        self.total_highest += highest

    @outline
    def charge(self) -> float:
        """Add up each seat's tolls. Returns the round's revenue."""
        routes, tolls, revenue = self.now.routes, self.link_tolls, 0.0
        for link in range(len(tolls)):
            tolls[link] = self.now.tolls.cost(link, self.flows[link])
            revenue += tolls[link] * self.flows[link]
        for route in range(len(self.route_flows)):
            if self.route_flows[route]:
                self.route_tolls[route] = route_sum(routes.route_bounds, routes.links, route, tolls)
        for seat in range(len(self.all_drivers)):
            self.all_drivers[seat].add_tolls(self.route_tolls)
        return revenue


@kernel
def play(traffic: Traffic, until: int) -> int:
    """Play up to a round. Returns DONE, or the seat whose agent failed."""
    all_drivers, seats, groups = traffic.all_drivers, len(traffic.all_drivers), traffic.groups
    while traffic.round < until:
        for group in range(len(groups)):
            takers = groups[group].takers
            for route in range(len(takers)):
                takers[route] = 0
        for seat in range(seats):
            if not all_drivers[seat].hooks.choose():
                return seat
            all_drivers[seat].count_choices()
        traffic.drive()
        for group in range(len(groups)):
            groups[group].weigh(traffic.flows, traffic.link_costs)
        traffic.round += 1
        revenue = traffic.charge() if len(traffic.now.tolls.constant) else 0.0
        if traffic.round % traffic.days.spacing == 0:
            traffic.days.record(
                traffic.round, traffic.now, traffic.flows, traffic.link_costs, revenue
            )
        lowest, runner_up, winner = np.inf, np.inf, 0
        for seat in range(seats):
            seat_drivers = all_drivers[seat]
            seat_drivers.write_outcomes(traffic.route_costs)
            if len(seat_drivers.segments.drivers):
                seat_drivers.show_links(traffic.flows, traffic.link_costs)
            seat_drivers.add_regrets()
            seat_drivers.hooks.fleet.round += 1
            if not seat_drivers.hooks.learn():
                return seat
            cost = seat_drivers.cost / seat_drivers.trips
            winner = seat if cost < lowest else winner
            lowest, runner_up = min(lowest, cost), min(runner_up, max(lowest, cost))
        # Equal costs that are summed over different routes differ by rounding.
        all_drivers[winner].wins += lowest * (1 + 1e-12) < runner_up
    return DONE
