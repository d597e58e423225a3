"""Alpha-rank, after Omidshafiei et al., "α-Rank: multi-agent evaluation by evolution" (2019).

One population plays a single entrant until a mutant appears. Members earn their mean payoff against
the rest and copy those who earn more, until the mutant has taken over or died out. An entrant's
rating is the share of the time for which it holds the population.
"""

import numpy as np
from numpy.typing import ArrayLike

from ...scenarios.compiled import Floats, Floats2
from .matrices import one_thread, square

POPULATION = 50
SELECTION = 10.0
"""α, times the range of the payoffs. No chance is then below e⁻⁵⁰⁰, which a float still holds."""


@one_thread()
def alpha_rank(payoffs: ArrayLike) -> Floats:
    """Each entrant's long-run share, whatever the payoffs' unit and zero.

    Where a payoff is NaN, self-play included, the entrant's mean over its known payoffs stands in.
    For an entrant with none, the mean of all stands in.
    """
    matrix = scaled(payoffs, SELECTION)
    if not matrix.any():
        return np.ones(len(matrix)) / len(matrix)
    return _stationary(fixation(matrix, POPULATION))


def scaled(payoffs: ArrayLike, selection: float) -> Floats2:
    """Payoffs around 0 with a range of `selection`, and with the stand-ins for NaN."""
    matrix = square(payoffs)
    known = ~np.isnan(matrix)
    values = matrix[known]
    if not values.size or np.ptp(values) <= 1e-12 * abs(values).max():
        return np.zeros_like(matrix)
    matrix = (matrix - values.mean()) * selection / np.ptp(values)
    means = np.nansum(matrix, axis=1) / known.sum(axis=1).clip(min=1)
    return np.asarray(np.where(known, matrix, means[:, None]))


@np.errstate(over="ignore")  # Infinite odds are a chance too small for a float: 0.
def fixation(payoffs: Floats2, population: int) -> Floats2:
    """The chance that one mutant (columns) takes over from the residents (rows)."""
    own = payoffs.diagonal()
    # What a mutant earns beyond a resident is linear in the number of mutants.
    first = payoffs.T - (payoffs + (population - 2) * own[:, None]) / (population - 1)
    each = (own + own[:, None] - payoffs - payoffs.T) / (population - 1)
    odds = np.ones_like(payoffs)
    for mutants in range(1, population):
        odds += np.exp(-mutants * (first + (mutants - 1) / 2 * each))
    return 1 / odds


def _stationary(rates: Floats2) -> Floats:
    """Grassmann, Taksar and Heyman's elimination.

    It never subtracts, so it stays exact where two entrants are both all but impossible to invade
    and a general solver would return noise. Each row and column is updated once, when it is due.
    """
    count = len(rates)
    for last in range(count - 1, 0, -1):
        done = slice(last + 1, count)
        rates[last, :last] += rates[last, done] @ rates[done, :last]
        rates[:last, last] += rates[:last, done] @ rates[done, last]
        rates[:last, last] /= rates[last, :last].sum()
    shares = np.ones(count)
    for state in range(1, count):
        shares[state] = shares[:state] @ rates[:state, state]
    return np.asarray(shares / shares.sum())
