"""Scores, intervals and tables. This layer reads results and never plays."""

from .leaderboard import Leaderboard

__all__ = ["Leaderboard"]
