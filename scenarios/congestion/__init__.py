"""Congestion games on networks."""

from .costs import Costs
from .game import Congestion
from .network import Network, Routes
from .profiles import assess_profile, rosenthal
from .readers import read_network, resource_game
from .solver import Assignment, equilibrium, system_optimum

__all__ = [
    "Assignment",
    "Congestion",
    "Costs",
    "Network",
    "Routes",
    "assess_profile",
    "equilibrium",
    "read_network",
    "resource_game",
    "rosenthal",
    "system_optimum",
]
