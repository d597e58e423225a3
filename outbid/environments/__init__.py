"""The games as PettingZoo and Gymnasium environments, played by the tournaments' own engine."""

from ..core.errors import needs_extra

with needs_extra("environments"):
    from .many import AuctionEnv, NetworkEnv
    from .observations import observe
    from .single import VersusEnv

__all__ = ["AuctionEnv", "NetworkEnv", "VersusEnv", "observe"]
