"""Zero-sum matrix games, by linear programming."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .compiled import Floats


class Minimax(NamedTuple):
    """The row player's value, and an equilibrium mix for each player."""

    value: float
    rows: Floats
    columns: Floats


def solve_zero_sum(payoffs: ArrayLike) -> Minimax:
    """Solve the game in which the row player wins `payoffs[row, column]`."""
    from scipy.optimize import linprog

    matrix = np.asarray(payoffs, np.float64)
    rows, columns = matrix.shape
    # The unknowns are the row player's mix, then the value that it guarantees.
    result = linprog(
        c=np.append(np.zeros(rows), -1),
        A_ub=np.column_stack([-matrix.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=np.append(np.ones(rows), 0)[None],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    if result.x is None:
        raise ArithmeticError(result.message)
    return Minimax(float(result.x[-1]) + 0.0, result.x[:-1] + 0.0, 0.0 - result.ineqlin.marginals)
