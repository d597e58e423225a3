"""Match models, schedules, workers, the store and its results."""

from .auction_match import AuctionMatch
from .congestion_match import CongestionMatch
from .files import TournamentFile, load, presets
from .match import Match
from .match_log import MatchLog
from .replaying import replay
from .results import Results
from .tournament import Tournament

__all__ = [
    "AuctionMatch",
    "CongestionMatch",
    "Match",
    "MatchLog",
    "Results",
    "Tournament",
    "TournamentFile",
    "load",
    "presets",
    "replay",
]
