"""Networks from built-ins, files, graphs and sets of resources.

Each format yields tables of raw cells, and `checks` turns those into a `Network`.
"""

from .reading import read_network
from .resources import resource_game

__all__ = ["read_network", "resource_game"]
