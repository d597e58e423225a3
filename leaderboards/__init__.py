"""Scores, intervals and tables. This layer reads results and never plays."""

from .combined import CombinedBoard
from .leaderboard import Leaderboard

__all__ = ["CombinedBoard", "Leaderboard"]
