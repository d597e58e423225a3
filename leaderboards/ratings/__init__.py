"""Ratings, as functions of a square matrix whose entry [i, j] is how i did against j.

NaN marks a pair that never met. No rating depends on the order of the entrants, beyond rounding.
"""

from .elo import bradley_terry
from .equilibrium import maximal_lottery, maximum_entropy_equilibrium, nash_average
from .evolution import alpha_rank

__all__ = [
    "alpha_rank",
    "bradley_terry",
    "maximal_lottery",
    "maximum_entropy_equilibrium",
    "nash_average",
]
