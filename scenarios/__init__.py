"""The games: their rules, arms, side information and solutions."""

from ..core.errors import InputError
from .auction import DollarAuction
from .base import PlainArms, Scenario
from .congestion import Congestion
from .feedback_graphs import exploration_lp, independence_number
from .zero_sum import solve_zero_sum

__all__ = [
    "Congestion",
    "DollarAuction",
    "InputError",
    "PlainArms",
    "Scenario",
    "exploration_lp",
    "independence_number",
    "solve_zero_sum",
]
