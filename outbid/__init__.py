"""Fast tournaments between learning agents."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agents import RunStoppedError, Unavailable, entrant, submissions
    from .checking import check
    from .experiments import reproduce
    from .leaderboards import CombinedBoard, Leaderboard
    from .leaderboards.evolution import evolve
    from .scenarios import InputError
    from .studies import exploit, fingerprint, settle, sweep, tune
    from .tournament import Results, Tournament, load, replay

__all__ = [
    "CombinedBoard",
    "InputError",
    "Leaderboard",
    "Results",
    "RunStoppedError",
    "Tournament",
    "Unavailable",
    "check",
    "entrant",
    "evolve",
    "exploit",
    "fingerprint",
    "load",
    "replay",
    "reproduce",
    "settle",
    "submissions",
    "sweep",
    "tune",
]

_LAYERS = ("scenarios", "agents", "tournament", "leaderboards")
_STUDIES = ("checking", "studies", "leaderboards.evolution", "experiments")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `outbid --help` need not wait for numba and Mesa."""
    if name in _LAYERS:
        return importlib.import_module(f".{name}", __name__)
    if name in __all__:
        layers = (importlib.import_module(f".{each}", __name__) for each in (*_LAYERS, *_STUDIES))
        return next(getattr(layer, name) for layer in layers if name in layer.__all__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_LAYERS]
