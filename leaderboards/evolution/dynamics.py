"""Replicator dynamics and the Moran process, on the payoffs of each row against each column.

A member's fitness is the exponential of its mean payoff against the others, so any payoff gives a
positive one. Both processes count time in generations, and the replicator is the limit of the Moran
process for a large population under weak selection.
"""

import numpy as np
from scipy import special

from ...scenarios.compiled import Floats, Floats2, Longs, Stream, inline, kernel
from ..ratings.matrices import one_thread


@one_thread()
def replicator(payoffs: Floats2, start: Floats, times: Longs) -> Floats2:
    """The shares x at each time, under ẋᵢ = xᵢ ((Ax)ᵢ − x·Ax).

    It follows their logarithms, so that a share that all but vanishes can still come back.
    """
    from scipy.integrate import solve_ivp

    def growth(_: float, logs: Floats) -> Floats:
        shares = special.softmax(logs)
        earned = payoffs @ shares
        return np.asarray(earned - shares @ earned)

    span = 0.0, float(times[-1])
    solved = solve_ivp(growth, span, np.log(start), "DOP853", times, rtol=1e-10, atol=1e-10)
    return np.asarray(special.softmax(solved.y.T, axis=1))


def moran(
    payoffs: Floats2, start: Floats, times: Longs, population: int, runs: int, seed: int
) -> tuple[Floats2, Floats]:
    """The mean shares at each time, and the share of the runs that each entrant has taken over.

    In each step one member, drawn by fitness, replaces one drawn evenly, which may be itself. A
    generation has as many steps as there are members.
    """
    rng, size = np.random.default_rng(seed), len(payoffs)
    totals, wins = np.zeros((len(times), size)), np.zeros(size)
    against = np.ascontiguousarray(payoffs.T) / (population - 1)
    factors = np.exp(against)
    for _ in range(runs):
        # Evenly spaced points from a random offset round the shares without favouring any.
        points = (np.arange(population) + rng.random()) / population
        counts = np.bincount(start.cumsum()[:-1].searchsorted(points, "right"), minlength=size)
        fitness = np.exp((counts[:, None] * against).sum(axis=0) - against.diagonal())
        stream = Stream(state=int(rng.integers(2**63)))
        alive = np.flatnonzero(counts)
        _breed(factors, counts, alive, fitness, np.zeros(size), times * population, totals, stream)
        wins += counts == population
    return totals / (runs * population), wins / runs


@kernel
def _breed(
    factors: Floats2,
    counts: Longs,
    alive: Longs,
    fitness: Floats,
    weights: Floats,
    stops: Longs,
    totals: Floats2,
    stream: Stream,
) -> None:
    """One run, whose counts at each stop are added to the totals. The extinct cost no time.

    Each member of kind i multiplies the fitness of every other of kind j by `factors[i, j]`.
    """
    left, step, population = len(alive), 0, 0
    for kind in alive:
        population += counts[kind]
    total = _weigh(counts, alive, left, fitness, weights)
    for stop in range(len(stops)):
        while step < stops[stop] and left > 1:
            step += 1
            parent, point = 0, stream.uniform() * total
            while parent < left - 1 and point >= weights[parent]:
                parent += 1
            victim, member = 0, stream.below(population)
            while member >= counts[alive[victim]]:
                member -= counts[alive[victim]]
                victim += 1
            if parent == victim:
                continue
            born, dead = alive[parent], alive[victim]
            counts[born] += 1
            counts[dead] -= 1
            if not counts[dead]:
                left -= 1
                alive[victim] = alive[left]
            for place in range(left):
                fitness[alive[place]] *= factors[born, alive[place]] / factors[dead, alive[place]]
            total = _weigh(counts, alive, left, fitness, weights)
        for place in range(left):
            totals[stop, alive[place]] += counts[alive[place]]


@inline
def _weigh(counts: Longs, alive: Longs, left: int, fitness: Floats, weights: Floats) -> float:
    """The running sums of the living entrants' fitness, and their total."""
    total = 0.0
    for place in range(left):
        total += counts[alive[place]] * fitness[alive[place]]
        weights[place] = total
    return total
