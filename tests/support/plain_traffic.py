"""A round of a congestion game in plain Python, one driver at a time."""

import collections
import itertools
import math

from support.small_networks import listed

Driver = collections.namedtuple("Driver", "seat weight spite routes")


class PlainTraffic:
    """A *profile* gives each driver's route, as its place among those of the driver's pair."""

    def __init__(self, match):
        solved, seats = match.game.solved, len(match.players)
        self.costs, self.trips = solved.network.costs, solved.network.demand.sum()
        routes, self.drivers = listed(solved.routes), []
        for seat, player in enumerate(match.players):
            for pair, demand in enumerate(solved.network.demand):
                count = math.ceil(round(match.game.drivers * demand / self.trips / seats, 9))
                spite = player.meta_strategy.spite
                self.drivers += [Driver(seat, demand / count / seats, spite, routes[pair])] * count

    def link_cost(self, link, flow):
        load = flow / self.costs.capacity[link]
        terms = zip(self.costs.coefficient[link], self.costs.power[link], strict=True)
        return self.costs.constant[link] + sum(factor * load**power for factor, power in terms)

    def flows(self, profile, without=None):
        flows = [0.0] * len(self.costs)
        for index, (driver, route) in enumerate(zip(self.drivers, profile, strict=True)):
            for link in driver.routes[route] if index != without else ():
                flows[link] += driver.weight
        return flows

    def trip_costs(self, profile, without=None):
        prices = list(itertools.starmap(self.link_cost, enumerate(self.flows(profile, without))))
        taken = zip(self.drivers, profile, strict=True)
        return [sum(prices[link] for link in driver.routes[route]) for driver, route in taken]

    def losses(self, profile, me):
        """What a driver would lose on each route. Harm is what the others save if it stays home."""
        driver, spared, losses = self.drivers[me], self.trip_costs(profile, without=me), []
        for route in range(len(driver.routes)):
            costs = self.trip_costs([*profile[:me], route, *profile[me + 1 :]])
            delays = [
                other.weight * (costs[index] - spared[index])
                for index, other in enumerate(self.drivers)
                if index != me
            ]
            harm = sum(delays) / driver.weight
            losses.append((1 - abs(driver.spite)) * costs[me] - driver.spite * harm)
        return losses

    def per_trip(self, values):
        """Each seat's mean over its demand."""
        seats = self.drivers[-1].seat + 1
        totals = [0.0] * seats
        for driver, value in zip(self.drivers, values, strict=True):
            totals[driver.seat] += driver.weight * value * seats / self.trips
        return totals

    def gains(self, profiles):
        """Each driver's, if each takes its routes on its own, as often as in these profiles."""
        mixes = [collections.Counter(routes) for routes in zip(*profiles, strict=True)]
        gains = collections.defaultdict(float)
        for profile in itertools.product(*mixes):
            chance = math.prod(m[r] / len(profiles) for m, r in zip(mixes, profile, strict=True))
            for me, taken in enumerate(profile):
                losses = self.losses(profile, me)
                for route, loss in enumerate(losses):
                    gains[me, route] += chance * (losses[taken] - loss)
        drivers = enumerate(self.drivers)
        return [max(gains[me, r] for r in range(len(each.routes))) for me, each in drivers]


def profile_of(match):
    """The routes that the drivers took in the last round."""
    bounds, profile = match.game.solved.routes.pair_bounds, []
    for player in match.players:
        arms = player.arms
        routes = arms.route[arms.slot_bounds[arms.pair] + player.fleet.chosen]
        profile += (routes - bounds[arms.pair]).tolist()
    return profile
