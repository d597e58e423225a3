"""The dollar auction."""

from .arms import ArmSet
from .game import DollarAuction
from .rules import Trace
from .solution import best_reply_value, best_response, malicious_duel, subgame_perfect
from .strategies import Strategy, rungs

__all__ = [
    "ArmSet",
    "DollarAuction",
    "Strategy",
    "Trace",
    "best_reply_value",
    "best_response",
    "malicious_duel",
    "rungs",
    "subgame_perfect",
]
