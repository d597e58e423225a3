"""Exact measures of a profile of mixed strategies, for drivers who all weigh the same.

A driver that takes a link counts its own load there. The number of others on the link is
Poisson-binomial, and its expectation is taken exactly, in time that is quadratic in the drivers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....core.errors import InputError
from ...compiled import Floats, Floats2, kernel
from ..costs import NO_LINKS, CostTable
from ..network import Network, Routes
from ..play.route_losses import link_loss
from ..solver.cheapest import relative_gap

_MOST_DRIVERS = 5_000


class Profile(NamedTuple):
    losses: Floats2
    """Each driver's expected loss on each route, were it to take it. Without spite, its cost."""
    mean_loss: float
    nash_gap: float
    worst_gap: float
    """The mean and the most that a driver gains by switching to its best route."""
    relative_gap: float
    potential: float
    """Wardrop's gap and Beckmann's objective, at the mean flows."""


def assess_profile(
    network: Network, routes: Routes, mixes: ArrayLike, spites: ArrayLike = 0.0
) -> Profile:
    """Measure a profile that has a row for each driver, with its chance of each of `routes`."""
    chances = np.asarray(mixes, np.float64)
    drivers, links = len(chances), len(network.costs)
    if chances.shape != (drivers, len(routes)) or not 0 < drivers <= _MOST_DRIVERS:
        raise InputError(
            f"a profile has up to {_MOST_DRIVERS:,} rows, each of {len(routes)} chances"
        )
    pair = routes.pair[chances.argmax(axis=1)]
    own = routes.pair == pair[:, None]
    if (chances < 0).any() or chances[~own].any() or not np.allclose(chances.sum(axis=1), 1):
        raise InputError("each driver's chances must add up to 1 over the routes of one pair")
    weight = network.demand.sum() / drivers
    if not np.allclose(np.bincount(pair, minlength=len(network.demand)) * weight, network.demand):
        raise InputError("each pair must have its share of the drivers, so that all weigh the same")

    uses = np.zeros((len(routes), links))
    uses[np.arange(len(routes)).repeat(np.diff(routes.route_bounds)), routes.links] = 1
    # Rounding must not make a certain driver look uncertain.
    presence = np.ascontiguousarray((chances @ uses).T.round(14))
    unsure = np.count_nonzero(presence % 1, axis=1).max()
    spite = np.broadcast_to(np.asarray(spites, np.float64), drivers)
    losses, tolls = np.empty_like(chances), network.tolls.table if network.tolls else NO_LINKS
    for level in np.unique(spite):
        expected, scratch = np.empty_like(presence), np.empty((unsure + 2, unsure + 2))
        _expected_losses(network.costs.table, tolls, presence, weight, level, expected, scratch)
        losses[spite == level] = expected.T[spite == level] @ uses.T
    staying = (chances * losses).sum(axis=1)
    gains = staying - np.where(own, losses, np.inf).min(axis=1)
    flows = weight * presence.sum(axis=1)
    return Profile(
        np.where(own, losses, np.nan),
        float(staying.mean()),
        max(float(gains.mean()), 0.0),
        max(float(gains.max()), 0.0),
        relative_gap(network, flows),
        network.costs.potential(flows),
    )


@kernel
def _expected_losses(
    costs: CostTable,
    tolls: CostTable,
    presence: Floats2,
    weight: float,
    spite: float,
    expected: Floats2,
    ahead: Floats2,
) -> None:
    """`ahead[i, k]` is the expected loss when k of the first i unsure drivers come."""
    for link in range(len(presence)):
        sure = unsure = 0
        for chance in presence[link]:
            sure += chance >= 1
            unsure += 0 < chance < 1
        behind = ahead[unsure + 1]  # The distribution of the number that come, of those so far.
        for come in range(unsure + 1):
            ahead[unsure, come] = link_loss(
                costs, tolls, link, (sure + come) * weight, weight, spite
            )
            behind[come] = come == 0
        index = unsure
        for driver in range(presence.shape[1] - 1, -1, -1):
            chance = presence[link, driver]
            if 0 < chance < 1:
                index -= 1
                for come in range(index + 1):
                    later = ahead[index + 1]
                    ahead[index, come] = (1 - chance) * later[come] + chance * later[come + 1]
        for driver in range(presence.shape[1]):
            chance = presence[link, driver]
            if 0 < chance < 1:
                index += 1
                expected[link, driver] = 0
                for come in range(index, -1, -1):
                    expected[link, driver] += behind[come] * ahead[index, come]
                    arriving = chance * behind[come - 1] if come else 0.0
                    behind[come] = (1 - chance) * behind[come] + arriving
        staying = 0.0
        for come in range(unsure + 1 if sure else 0):
            others = (sure - 1 + come) * weight
            staying += behind[come] * link_loss(costs, tolls, link, others, weight, spite)
        for driver in range(presence.shape[1]):
            if not 0 < presence[link, driver] < 1:
                expected[link, driver] = staying if presence[link, driver] else ahead[0, 0]


def rosenthal(network: Network, routes: Routes, counts: ArrayLike) -> float:
    """The exact potential of the atomic game, with `counts` drivers on each route.

    It is in the units of Beckmann's objective, which it approaches as the drivers multiply.
    """
    takers: Floats = np.asarray(counts, np.float64)
    weight, loads = network.demand.sum() / takers.sum(), routes.load(takers, len(network.costs))
    steps = range(1, int(loads.max()) + 1)
    return float(weight * sum(network.costs.at(k * weight)[loads >= k].sum() for k in steps))
