"""Equilibrium over fixed sets of routes, by gradient projection.

A sweep visits each pair in turn, and shifts flow from its dearer routes to its cheapest. Pairs
that share a steep link undo each other's shifts, and only creep towards the trade that suits them
both. So after each sweep, all pairs coast on together, which saves most of the sweeps in a jam.
"""

from typing import Any

import numpy as np

from ...compiled import Floats, Ints, Record, inline, kernel
from ..costs import Costs, CostTable
from ..network import add_flow
from .route_list import RouteList
from .shortest_paths import unsigned

# Two sums of costs that differ by less than this share may differ only by rounding.
_ROUNDING = 1e-15
# Enough halvings to find a flow of 1e-300, which a power near 0 can call for.
_TRIALS = 1000
_SWEEPS = 200
# The furthest that coasting goes, as a multiple of the last move. From 1 to 3 all do about as well.
_MOMENTUM = 1.5


class _Links(Record):
    """The links' state, and the shift in hand: the first `size` of the `changed` links."""

    table: CostTable
    flows: Floats
    costs: Floats
    slopes: Floats
    counts: Ints
    """Zeros between uses."""
    drift: Floats
    changed: Ints
    rates: Floats
    """For each changed link, the flow that it gains for each unit that is shifted."""
    before: Floats
    size: int = 0

    @inline
    def set_flow(self, link: int, flow: float) -> None:
        at: Any = unsigned(link)
        flow = max(flow, 0.0)
        cost, slope = self.table.cost(at, flow), self.table.slope(at, flow)
        self.flows[at], self.costs[at], self.slopes[at] = flow, cost, slope

    @inline
    def compare(self, routes: RouteList, source: int, target: int) -> None:
        """Take in hand the shift from one route to another, without the links that they share."""
        links, bounds, counts, size = routes.links, routes.route_bounds, self.counts, 0
        for at in range(bounds[source], bounds[source + 1]):
            counts[unsigned(links[unsigned(at)])] = -1
        for route, step in ((target, 1), (source, 0)):
            for at in range(bounds[route], bounds[route + 1]):
                link = unsigned(links[unsigned(at)])
                rate, counts[link] = counts[link] + step, 0
                # A shared link is written and then overwritten, which is faster than a branch.
                self.changed[unsigned(size)], self.rates[unsigned(size)] = link, rate
                size += rate != 0
        self.size = size

    @inline
    def saving(self) -> tuple[float, float]:
        """What the next unit shifted would save, and how fast that falls."""
        saving = scale = slope = 0.0
        for at in range(self.size):
            link, rate = unsigned(self.changed[at]), self.rates[at]
            saving -= rate * self.costs[link]
            scale += abs(rate) * self.costs[link]
            slope += rate**2 * self.slopes[link]
        return (saving if abs(saving) > _ROUNDING * scale else 0.0), slope

    @inline
    def shift(self, most: float) -> float:
        """Shift up to `most`, until little is left to save. Returns the amount.

        One step of Newton's method is nearly always enough. Bisection takes over where a slope
        misleads, as it does at no flow for any power but 1.
        """
        saving, slope = self.saving()
        if saving <= 0:
            return 0.0
        for at in range(self.size):
            self.before[at] = self.flows[unsigned(self.changed[at])]
        enough, amount, low, high = saving / 4, 0.0, 0.0, np.inf
        for _ in range(_TRIALS):
            trial = min(amount + saving / slope, most)
            if not low < trial < high:
                trial = (low + min(high, most)) / 2
            if trial == amount:
                break
            amount = trial
            for at in range(self.size):
                self.set_flow(self.changed[at], self.before[at] + self.rates[at] * amount)
            saving, slope = self.saving()
            if abs(saving) <= enough or (saving > 0 and amount == most):
                break
            low, high = (amount, high) if saving > 0 else (low, amount)
        return amount


@kernel
def _strip(new: RouteList, old: RouteList, links: _Links) -> None:
    """Copy the routes without the links that all of a pair's share, which no shift changes."""
    for pair in range(old.pairs):
        first, last = old.pair_bounds[pair], old.pair_bounds[pair + 1]
        if last - first == 1:
            new.end_route(old.flows[first])
            new.end_pair()
            continue
        start, stop = old.route_bounds[first], old.route_bounds[last]
        for at in range(start, stop):
            links.counts[old.links[at]] += 1
        for route in range(first, last):
            for at in range(old.route_bounds[route], old.route_bounds[route + 1]):
                if links.counts[old.links[at]] < last - first:
                    new.add_link(old.links[at])
            new.end_route(old.flows[route])
        new.end_pair()
        for at in range(start, stop):
            links.counts[old.links[at]] = 0
    for link in range(len(links.flows)):
        links.set_flow(link, links.flows[link])


@kernel
def _sweep(
    routes: RouteList, links: _Links, pairs: Ints, route_costs: Floats, slight: float
) -> float:
    """Returns the excess that it met: what trips paid above their pairs' cheapest routes."""
    excess = 0.0
    for pair in pairs:
        first, last = routes.pair_bounds[pair], routes.pair_bounds[pair + 1]
        best = first
        for route in range(first, last):
            route_costs[route] = routes.cost(route, links.costs)
            best = route if route_costs[route] < route_costs[best] else best
        for route in range(first, last):
            waste = routes.flows[route] * (route_costs[route] - route_costs[best])
            excess += waste
            if waste > slight:
                links.compare(routes, route, best)
                amount = links.shift(routes.flows[route])
                routes.flows[route] -= amount
                routes.flows[best] += amount
    return excess


@kernel
def _coast(routes: RouteList, links: _Links, pairs: Ints, earlier: Floats, steps: Floats) -> None:
    """Carry each pair on the way that it has moved since `earlier`, as far as that pays."""
    for link in range(len(links.flows)):
        links.drift[link] = 0.0
    for pair in pairs:
        first, last = routes.pair_bounds[pair], routes.pair_bounds[pair + 1]
        main, reach, rest = first, _MOMENTUM, 0.0
        for route in range(first, last):
            flow = routes.flows[route]
            steps[route] = flow - earlier[route] if flow else 0.0
            earlier[route] = flow
            main = route if flow > routes.flows[main] else main
        # The main route takes up the difference, so rounding can't pass for a saving.
        for route in range(first, last):
            rest += steps[route] if route != main else 0.0
        steps[main] = -rest
        for route in range(first, last):
            if routes.flows[route] + reach * steps[route] < 0:
                reach = routes.flows[route] / -steps[route]
        for route in range(first, last):
            steps[route] *= reach
            if steps[route]:
                add_flow(routes.route_bounds, routes.links, route, steps[route], links.drift)
    links.size = 0
    for link in range(len(links.flows)):
        if links.drift[link]:
            links.changed[links.size], links.rates[links.size] = link, links.drift[link]
            links.size += 1
    share = links.shift(1.0)
    for pair in pairs:
        for route in range(routes.pair_bounds[pair], routes.pair_bounds[pair + 1]):
            flow = routes.flows[route] + share * steps[route]
            routes.flows[route] = flow if flow > _ROUNDING * routes.flows[route] else 0.0


def balance(routes: RouteList, costs: Costs, link_flows: Floats, target: float) -> None:
    """Change the routes' flows until the excess is below the target, or a limit of work is met."""
    count = len(costs)
    links = _Links(
        table=costs.table,
        flows=link_flows.copy(),
        costs=np.empty(count),
        slopes=np.empty(count),
        counts=np.zeros(count, np.int32),
        changed=np.empty(count + 1, np.int32),
        drift=np.empty(count),
        rates=np.empty(count + 1),
        before=np.empty(count),
    )
    forks = RouteList.written(
        lambda new: _strip(new, routes, links), routes.pairs, routes.routes, routes.end
    )
    pairs = np.flatnonzero(np.diff(routes.pair_bounds) > 1).astype(np.int32)
    earlier, scratch = forks.flows.copy(), np.empty(routes.routes)
    # Shifts that could all be left without missing the target cost time, and leave dust.
    slight = target / max(routes.routes - routes.pairs, 1)
    for _ in range(_SWEEPS):
        if _sweep(forks, links, pairs, scratch, slight) <= target:
            break
        _coast(forks, links, pairs, earlier, scratch)
    routes.flows = forks.flows
