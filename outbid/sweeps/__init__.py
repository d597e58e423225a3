"""One tournament for each value of a setting, all in one store."""

from .playing import Sweep, sweep

__all__ = ["Sweep", "sweep"]
