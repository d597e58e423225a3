"""One seat of a network match: its drivers, what they are told, and their tallies."""

import numpy as np

from ...compiled import Floats, Ints, Longs, Record, Stream, inline, kernel
from ...compiled.simd import LANES, load, padded, store, zeros
from ...compiled.vectors import bit_rows
from ...fleet import Hooks, Observations, Outcomes
from ..arms import RouteArms
from .link_feedback import NO_SEGMENTS, Segments
from .route_losses import RouteLosses


def outcomes_for(arms: RouteArms, full_feedback: bool) -> Outcomes:
    """A slot for each route, which observes that route or, with full feedback, all its pair's."""
    slots, sizes = len(arms.route), arms.sizes.repeat(arms.sizes)
    alone = bit_rows(np.eye(len(arms.names), dtype=np.bool_))
    payoff, reward, loss = np.zeros((3, slots))
    bounds = np.arange(slots + 1)
    observations = Observations(
        arms=alone[arms.rank],
        revealed_by=alone[arms.rank],
        reward=reward,
        loss=loss,
        share=np.ones(slots),
    )
    if full_feedback:
        bounds = np.append(0, sizes.cumsum())
        seen = alone[np.arange(bounds[-1]) - bounds[:-1].repeat(sizes)]
        rewards, losses, shares = np.ones((3, len(seen)))
        observations = Observations(
            arms=seen, revealed_by=~np.zeros_like(seen), reward=rewards, loss=losses, share=shares
        )
    return Outcomes(
        slot=arms.slot_bounds[arms.pair],
        stride=1,
        payoff=payoff,
        reward=reward,
        loss=loss,
        observations=observations,
        bounds=bounds.astype(np.int32),
    )


class SeatDrivers(Record):
    hooks: Hooks
    route_losses: RouteLosses
    full_feedback: bool
    """Whether it has full feedback."""
    segments: Segments = NO_SEGMENTS
    stream: Stream
    """The referee's, for the drivers that stray."""
    drivers: Ints
    """How many each pair has."""
    weight: Floats
    """The demand that each driver of a pair carries, but for events. Every round counts alike."""
    trips: float
    """The seat's demand, on the same terms."""
    slot_bounds: Ints
    first_slot: Ints
    """Each driver's."""
    by_route: Outcomes
    """The fleet's own outcomes, unless it has feedback by link."""
    route: Ints
    """Each slot's route."""
    scale: Floats
    """For each pair, the cost that earns half the reward."""
    takers: Longs
    """How many of the seat's drivers took each slot in this round."""
    all_takers: Longs
    """The same over the match."""
    regrets: Floats
    """A padded vector for each driver: what it would have gained in all on each of its routes."""
    plays: Floats
    """In the same form, how often it took each. Empty where the exact gap is too dear."""
    cost: float = 0.0
    """This round's, over all the seat's demand."""
    total_cost: float = 0.0
    total_toll: float = 0.0
    total_loss: float = 0.0
    wins: int = 0

    @classmethod
    def of(
        cls,
        arms: RouteArms,
        hooks: Hooks,
        route_losses: RouteLosses,
        full_feedback: bool,
        exact: bool,
        seed: int,
    ) -> "SeatDrivers":
        width = int(
            padded(np.diff(route_losses.now.routes.pair_bounds)) @ arms.drivers.astype(np.int64)
        )
        by_route = hooks.fleet.outcomes
        if not by_route.stride:
            by_route = outcomes_for(arms, full_feedback=False)
        return cls(
            hooks=hooks,
            route_losses=route_losses,
            full_feedback=full_feedback,
            stream=Stream(state=seed),
            drivers=arms.drivers,
            weight=arms.weight,
            trips=arms.trips,
            slot_bounds=arms.slot_bounds,
            first_slot=by_route.slot,
            by_route=by_route,
            route=arms.route,
            scale=arms.solved.reward_scales,
            takers=np.zeros(len(arms.route), np.int64),
            all_takers=np.zeros(len(arms.route), np.int64),
            regrets=zeros(width),
            plays=zeros(width * exact),
        )

    @inline
    def count_choices(self) -> None:
        """Add the drivers' choices to each route's takers."""
        fleet, takers = self.hooks.fleet, self.takers
        for slot in range(len(takers)):
            takers[slot] = 0
        for stray in range(fleet.size if fleet.noise else 0):
            strays = self.stream.uniform() < fleet.noise
            fleet.taken[stray] = (
                self.stream.below(fleet.arms[stray]) if strays else fleet.chosen[stray]
            )
        for driver in range(fleet.size):
            takers[np.uint32(self.first_slot[driver] + fleet.taken[driver])] += 1
        for slot in range(len(takers)):
            self.route_losses.takers[self.route[slot]] += takers[slot]
            self.all_takers[slot] += takers[slot]

    @inline
    def reward(self, pair: int, loss: float) -> float:
        """Costs have no useful bound, so this bends them into (0, 1), with ½ at a usual cost."""
        excess = loss / self.scale[pair] - (1 - abs(self.route_losses.spite))
        return float(0.5 - 0.5 * excess / (1 + abs(excess)))

    @inline
    def write_outcomes(self, route_costs: Floats) -> None:
        """Write each slot's outcome, and add up the seat's cost."""
        outcomes, route_losses, routes = (
            self.by_route,
            self.route_losses,
            self.route_losses.now.routes,
        )
        cost = total_loss = 0.0
        for pair in range(len(self.drivers)):
            first, last = self.slot_bounds[pair], self.slot_bounds[pair + 1]
            for slot in range(first, last):
                if not self.takers[slot]:
                    continue
                route, demand = self.route[slot], self.takers[slot] * self.weight[pair]
                loss = outcomes.loss[slot] = route_losses.loss[route]
                outcomes.payoff[slot] = -route_costs[route]
                outcomes.reward[slot] = self.reward(pair, loss)
                cost += demand * route_costs[route]
                total_loss += demand * loss
                row = routes.row[route] - routes.pair_bounds[pair]
                for other in range(first, last if self.full_feedback else first):
                    index = outcomes.bounds[slot] + other - first
                    there = (
                        loss
                        if other == slot
                        else loss - route_losses.gains[row + self.route[other]]
                    )
                    outcomes.observations.loss[index] = there
                    outcomes.observations.reward[index] = self.reward(pair, there)
        self.cost = cost
        self.total_cost += cost
        self.total_loss += total_loss

    @inline
    def add_tolls(self, route_tolls: Floats) -> None:
        for pair in range(len(self.drivers)):
            for slot in range(self.slot_bounds[pair], self.slot_bounds[pair + 1]):
                demand = self.takers[slot] * self.weight[pair]
                self.total_toll += demand * route_tolls[self.route[slot]]

    @inline
    def show_links(self, flows: Floats, link_costs: Floats) -> None:
        """Under feedback by link, give each driver an outcome of its own."""
        fleet, outcomes, by_route = self.hooks.fleet, self.hooks.fleet.outcomes, self.by_route
        for driver in range(fleet.size):
            slot = self.first_slot[driver] + fleet.taken[driver]
            outcomes.payoff[driver], outcomes.loss[driver] = (
                by_route.payoff[slot],
                by_route.loss[slot],
            )
            outcomes.reward[driver] = by_route.reward[slot]
        for link in range(len(link_costs)):
            outcomes.links[link] = link_costs[link]
        self.segments.tell(fleet, self.route_losses, flows, self.scale)

    @inline
    def add_regrets(self) -> None:
        """Add to each driver's regrets."""
        chosen, routes, regrets = self.hooks.fleet.taken, self.route_losses.now.routes, self.regrets
        driver = start = 0
        for pair in range(len(self.drivers)):
            first, first_route = self.slot_bounds[pair], routes.pair_bounds[pair]
            width = routes.row[first_route + 1] - routes.row[first_route]
            for _ in range(self.drivers[pair]):
                route = np.uint32(self.route[np.uint32(first + chosen[np.uint64(driver)])])
                for at in range(0, width, LANES):
                    gains = load(self.route_losses.gains, routes.row[route] + at)
                    store(regrets, start + at, load(regrets, start + at) + gains)
                if len(self.plays):
                    self.plays[start + route - first_route] += 1
                driver += 1
                start += width


@kernel
def best_gains(seat_drivers: SeatDrivers, earlier: Floats) -> tuple[float, float]:
    """What the seat's drivers would have gained on their best fixed routes.

    Both numbers are demand-weighted sums: over the whole match, and since its regrets were
    `earlier`. A driver whose luck beat every fixed route counts below 0, so that luck cancels.
    """
    routes, regrets = seat_drivers.route_losses.now.routes, seat_drivers.regrets
    total, recent, start = 0.0, 0.0, 0
    for pair in range(len(seat_drivers.drivers)):
        first, last = routes.pair_bounds[pair], routes.pair_bounds[pair + 1]
        for _ in range(seat_drivers.drivers[pair]):
            best = lately = -np.inf
            for at in range(start, start + last - first):
                best, lately = max(best, regrets[at]), max(lately, regrets[at] - earlier[at])
            total += best * seat_drivers.weight[pair]
            recent += lately * seat_drivers.weight[pair]
            start += routes.row[first + 1] - routes.row[first]
    return total, recent
