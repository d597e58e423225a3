"""Bradley-Terry: i beats j with chance 1 / (1 + 10^((r_j − r_i) / 400))."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...core.errors import InputError
from ...scenarios.compiled import Floats
from .matrices import one_thread, square


@one_thread()
def bradley_terry(wins: ArrayLike, prior: float = 1.0) -> Floats:
    """The most likely ratings on the Elo scale, with a mean of 1500.

    Args:
        wins: How often each entrant beat each other, a draw counting half. The diagonal is ignored.
        prior: The drawn matches that each entrant is given against one imaginary opponent. Without
            them an unbeaten or winless entrant would have no finite rating.
    """
    won = np.nan_to_num(square(wins))
    np.fill_diagonal(won, 0)
    if (won < 0).any() or not prior > 0:
        raise InputError("Bradley-Terry needs counts of wins, none negative, and a prior above 0")
    strength = np.zeros(len(won))
    if not len(won):
        return strength

    def surprise(strength: Floats) -> float:
        real = won * special.log_expit(strength[:, None] - strength)
        imaginary = special.log_expit(strength) + special.log_expit(-strength)
        return -float(real.sum() + prior / 2 * imaginary.sum())

    # Newton's method, on a strictly convex function.
    for _ in range(200):
        chance, alone = special.expit(strength[:, None] - strength), special.expit(strength)
        upsets = won * chance.T
        slope = (upsets - upsets.T).sum(axis=1) + prior * (0.5 - alone)
        bend = (won + won.T) * chance * chance.T
        step = np.linalg.solve(np.diag(bend.sum(1) + prior * alone * (1 - alone)) - bend, slope)
        while abs(step).max() > 0.1 and surprise(strength + step) > surprise(strength):
            step /= 2
        strength += step
        if np.ptp(step) < 1e-9 and abs(step).max() < 1e-5:
            break
    return np.asarray(1500 + 400 / np.log(10) * (strength - strength.mean()))
