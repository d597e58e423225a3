"""Ratings from the zero-sum game in which each of two players picks an entrant.

With A[i, j] = −A[j, i] the lead of i over j, an equilibrium is a mix p with A p ≤ 0. There can be
many, as with clones, but only one has the greatest entropy. It is the limit, as λ grows, of the one
solution of p = softmax(λ A p), which Newton's method follows from λ = 0.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...scenarios.compiled import Floats, Floats2
from .matrices import one_thread, square

_SHARPEST = 1e9
"""The last λ, for leads of at most 1. The error falls as 1 / λ, and rounding grows as λ / 10¹⁶."""
_NEGLIGIBLE = 1e-30


def nash_average(payoffs: ArrayLike) -> Floats:
    """Each entrant's mean lead over the maximum-entropy equilibrium: 0 within it, or else less.

    After Balduzzi et al., "Re-evaluating evaluation" (2018). A lead is payoffs[i, j] less
    payoffs[j, i], and 0 for a pair that never met.
    """
    leads = _leads(payoffs)
    mix = maximum_entropy_equilibrium(payoffs)
    return np.where(mix > 0, 0.0, (leads @ mix).clip(max=0))


def maximal_lottery(wins: ArrayLike) -> Floats:
    """The most even mix of entrants that no entrant beats more often than it loses to it.

    `wins` holds counts or shares of wins. A pair that never met counts as level.
    """
    return maximum_entropy_equilibrium(wins)


@one_thread()
def maximum_entropy_equilibrium(payoffs: ArrayLike) -> Floats:
    """The equilibrium of greatest entropy in the game of leads. Shares are good to about 10⁻⁶."""
    leads = _leads(payoffs)
    if not leads.any():
        return np.ones(len(leads)) / len(leads)
    leads /= abs(leads).max()
    logits, sharpness, growth = np.zeros(len(leads)), 0.25, 4.0
    while True:
        # Only the leads among those still in the mix set the scale, so that an entrant that loses
        # hugely can't blur the small differences between the best.
        live = special.softmax(logits) > _NEGLIGIBLE
        scale = abs(leads[np.ix_(live, live)]).max()
        if not 0 < sharpness * scale < _SHARPEST * 0.999:
            break
        trial = min(sharpness * growth, _SHARPEST / scale)
        if (found := _logit_equilibrium(leads, trial, logits)) is not None:
            logits, sharpness, growth = found, trial, min(growth**1.5, 30)
        elif (growth := growth**0.4) < 1 + 1e-7:
            if sharpness < 1e6:
                raise ArithmeticError("the equilibrium of the entrants could not be found")
            break  # Rounding allows no more, and nobody leads this mix by over log(n) / λ.
    for _ in range(3):
        logits = _newton_step(leads, sharpness, logits)[0]
    mix = special.softmax(logits)
    mix[mix < 1e-7] = 0
    return np.asarray(mix / mix.sum())


def _logit_equilibrium(leads: Floats2, sharpness: float, logits: Floats) -> Floats | None:
    """Solve z = λ A softmax(z) roughly, from a nearby z. None if that was not near enough."""
    for _ in range(8):
        logits, error = _newton_step(leads, sharpness, logits)
        if error < 0.01:
            return logits
    return None


def _newton_step(leads: Floats2, sharpness: float, logits: Floats) -> tuple[Floats, float]:
    """A better z, and how far it still is from λ A softmax(z) where that matters."""
    mix = special.softmax(logits)
    live = mix > _NEGLIGIBLE
    pull = sharpness * (leads @ mix)
    # The last unknown is the constant that z is free to move by. Left in, it ruins the solve.
    slopes = leads[np.ix_(live, live)] * (sharpness * mix[live])
    system = np.pad(np.eye(len(slopes)) - slopes, (0, 1), constant_values=1)
    system[-1] = np.append(mix[live], 0)
    solved = np.linalg.solve(system, np.append((pull - logits)[live], 0))
    step = np.zeros_like(mix)
    step[live] = solved[:-1]
    others = pull + sharpness * (leads @ (mix * step)) - solved[-1]
    logits = special.log_softmax(np.where(live, logits + step, others))
    target = special.log_softmax(sharpness * (leads @ np.exp(logits)))
    matters = np.maximum(logits, target) > np.log(_NEGLIGIBLE)
    return logits, float(abs(target - logits)[matters].max())


def _leads(payoffs: ArrayLike) -> Floats2:
    matrix = square(payoffs)
    leads = np.nan_to_num(matrix - matrix.T)
    leads[abs(leads) <= 1e-12 * abs(matrix)] = 0  # Rounding is not a lead.
    return np.where(leads.T == 0, 0.0, leads)
