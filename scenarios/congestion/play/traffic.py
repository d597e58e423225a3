"""The compiled loop: day after day of traffic."""

import numpy as np

from ...compiled import Floats, Longs, Record, inline, kernel
from ..network import add_flow, route_sum
from ..solved_network import RouteTable
from .route_losses import RouteLosses
from .seat_drivers import SeatDrivers

DONE = -1


class Traffic(Record):
    routes: RouteTable
    weight: Floats
    """The demand that each driver of a pair carries."""
    all_drivers: tuple[SeatDrivers, ...]
    losses_by_spite: tuple[RouteLosses, ...]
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
    def of(cls, all_drivers: list[SeatDrivers]) -> "Traffic":
        route_losses = all_drivers[0].route_losses
        flows, link_costs, total_flows = np.zeros((3, len(route_losses.prices)))
        return cls(
            routes=route_losses.routes,
            weight=route_losses.weight,
            all_drivers=tuple(all_drivers),
            losses_by_spite=tuple(
                dict.fromkeys(seat_drivers.route_losses for seat_drivers in all_drivers)
            ),
            takers=np.zeros(len(route_losses.loss), np.int64),
            route_costs=np.zeros(len(route_losses.loss)),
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
                    add_flow(routes.route_bounds, routes.links, route, flow, flows)
        for link in range(len(flows)):
            self.link_costs[link] = routes.costs.cost(link, flows[link])
            self.total_flows[link] += flows[link]
        highest = 0.0
        for route in range(len(self.takers)):
            if self.takers[route]:
                cost = route_sum(routes.route_bounds, routes.links, route, self.link_costs)
                self.route_costs[route] = cost
                highest = max(highest, cost)
        self.total_highest += highest


@kernel
def play(traffic: Traffic, until: int) -> int:
    """Play up to a round. Returns DONE, or the seat whose agent failed."""
    all_drivers, seats = traffic.all_drivers, len(traffic.all_drivers)
    while traffic.round < until:
        for route in range(len(traffic.takers)):
            traffic.takers[route] = 0
        for seat in range(seats):
            if not all_drivers[seat].hooks.choose():
                return seat
            all_drivers[seat].count_choices(traffic.takers)
        traffic.drive()
        for route_losses in range(len(traffic.losses_by_spite)):
            traffic.losses_by_spite[route_losses].weigh(
                traffic.flows, traffic.link_costs, traffic.takers
            )
        traffic.round += 1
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
            winner = seat if seat_drivers.cost < lowest else winner
            lowest, runner_up = (
                min(lowest, seat_drivers.cost),
                min(runner_up, max(lowest, seat_drivers.cost)),
            )
        # Equal costs that are summed over different routes differ by rounding.
        all_drivers[winner].wins += lowest * (1 + 1e-12) < runner_up
    return DONE
