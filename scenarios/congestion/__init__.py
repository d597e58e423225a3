"""Congestion games on networks."""

from .costs import Costs
from .events import Event
from .game import Congestion
from .measures.profiles import assess_profile, rosenthal
from .network import Network, Routes
from .readers import read_network, resource_game
from .solver.assignment import Assignment, equilibrium, system_optimum

__all__ = [
    "Assignment",
    "Congestion",
    "Costs",
    "Event",
    "Network",
    "Routes",
    "assess_profile",
    "equilibrium",
    "read_network",
    "resource_game",
    "rosenthal",
    "system_optimum",
]
