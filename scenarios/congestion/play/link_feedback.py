"""Feedback by link: a driver sees what each link of its route cost, and so learns of other routes.

Links that lie on just the same routes of a pair form a *segment*. A driver recalls each segment's
loss from its last trip there. Each round it is told, for every route, the sum of what it recalls,
and then a correction for each segment that it drove. A correction is seen whenever any route
through its segment is taken, so dividing by that chance gives an unbiased estimate of every route.
"""

import numpy as np

from ...compiled import Bits2, Floats, Ints, Longs, Record, inline
from ...compiled.vectors import has
from ...fleet import Fleet, Observations, Outcomes
from ..arms import RouteArms
from ..route_table import RouteTable
from .route_losses import RouteLosses


class Segments(Record):
    drivers: Ints
    bounds: Longs
    """Where each pair's segments begin."""
    arms: Bits2
    of_use: Longs
    """The segment of each use, or -1 if it is on none of the seat's routes."""
    losses: Floats
    recalled: Floats
    """Driver after driver, each of its segments' last loss."""

    @classmethod
    def of(cls, arms: RouteArms, table: RouteTable) -> "Segments":
        slot = np.full(len(table.row) - 1, -1)
        slot[arms.route] = np.arange(len(arms.route))
        slot = slot.repeat(np.diff(table.route_bounds))
        rank, use = arms.rank[slot[slot >= 0]].astype(np.uint64), table.use[slot >= 0]
        keys = np.zeros((len(table.use_link), 1 + -(-len(arms.names) // 64)), np.uint64)
        keys[:, 0] = np.arange(len(arms.drivers)).repeat(np.diff(table.use_bounds))
        np.bitwise_or.at(keys, (use, 1 + rank // 64), np.uint64(1) << rank % 64)
        used = keys[:, 1:].any(axis=1)
        of_use = np.full(len(keys), -1)
        distinct, of_use[used] = np.unique(keys[used], axis=0, return_inverse=True)
        bounds = np.searchsorted(distinct[:, 0], np.arange(len(arms.drivers) + 1, dtype=np.uint64))
        return cls(
            drivers=arms.drivers,
            bounds=bounds,
            arms=distinct[:, 1:].copy(),
            of_use=of_use,
            losses=np.zeros(len(distinct)),
            recalled=np.zeros(np.diff(bounds) @ arms.drivers),
        )

    @classmethod
    def outcomes(cls, arms: RouteArms) -> Outcomes:
        """A slot for each driver, since each recalls its own trips, with room for any detours."""
        drivers, tables = len(arms.counts), {each.solved.table for each in arms.solved.periods}
        most = max(len(cls.of(arms, table).recalled) for table in tables)
        payoff, reward, loss = np.zeros((3, drivers))
        return Outcomes(
            slot=np.arange(drivers, dtype=np.int32),
            stride=0,
            payoff=payoff,
            reward=reward,
            loss=loss,
            observations=Observations.blank(arms.counts.sum() + most, len(arms.names)),
            bounds=np.zeros(drivers + 1, np.int32),
            links=np.zeros(len(arms.solved.network.costs)),
        )

    @inline
    def price(
        self, route_losses: RouteLosses, flows: Floats, link_costs: Floats, pair: int
    ) -> None:
        routes, weight = route_losses.now.routes, route_losses.weight[pair]
        for segment in range(self.bounds[pair], self.bounds[pair + 1]):
            self.losses[segment] = 0
        for use in range(routes.use_bounds[pair], routes.use_bounds[pair + 1]):
            link = routes.use_link[use]
            if self.of_use[use] >= 0:
                others = max(flows[link] - weight, 0.0)
                loss = route_losses.on_link(link, others, weight, flows[link], link_costs[link])
                self.losses[self.of_use[use]] += loss

    @inline
    def tell(self, fleet: Fleet, route_losses: RouteLosses, flows: Floats, scale: Floats) -> None:
        """Write every driver's observations. Bending their rewards would bias the sums."""
        seen, driver, start, index = fleet.outcomes.observations, 0, 0, 0
        for pair in range(len(self.drivers)):
            self.price(route_losses, flows, fleet.outcomes.links, pair)
            first, last, slope = self.bounds[pair], self.bounds[pair + 1], -0.5 / scale[pair]
            for _ in range(self.drivers[pair]):
                for arm in range(fleet.arms[driver]):
                    loss = 0.0
                    for segment in range(first, last):
                        loss += self.recalled[start + segment - first] * has(
                            self.arms[segment], arm
                        )
                    seen.single(index, arm, 1 - 0.5 * abs(route_losses.spite) + slope * loss)
                    seen.loss[index], seen.share[index] = loss, 1
                    for word in range(seen.arms.shape[1]):
                        seen.revealed_by[index, word] = ~np.uint64(0)
                    index += 1
                for segment in range(first, last):
                    if has(self.arms[segment], fleet.taken[driver]):
                        change = self.losses[segment] - self.recalled[start + segment - first]
                        self.recalled[start + segment - first] = self.losses[segment]
                        seen.loss[index], seen.reward[index] = change, slope * change
                        seen.share[index] = 0
                        for word in range(seen.arms.shape[1]):
                            seen.arms[index, word] = self.arms[segment, word]
                            seen.revealed_by[index, word] = self.arms[segment, word]
                        index += 1
                driver, start = driver + 1, start + last - first
                fleet.outcomes.bounds[driver] = index


NO_SEGMENTS = Segments(
    drivers=np.zeros(0, np.int32),
    bounds=np.zeros(1, np.int64),
    arms=np.zeros((0, 1), np.uint64),
    of_use=np.zeros(0, np.int64),
    losses=np.zeros(0),
    recalled=np.zeros(0),
)
