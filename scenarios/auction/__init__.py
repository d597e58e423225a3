"""The dollar auction."""

from .arms import ArmSet
from .game import DollarAuction
from .solution import best_reply_value, best_response, malicious_duel, subgame_perfect
from .strategies import Strategy, rungs
from .trace import Trace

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
