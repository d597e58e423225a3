"""People as bidders: a match in the terminal, its log, and the escalator fitted to such logs."""

from .fitting import Estimate, Fit, fit
from .playing import play

__all__ = ["Estimate", "Fit", "fit", "play"]
