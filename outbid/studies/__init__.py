"""Studies that both play and score: sweeps, fingerprints and added repetitions."""

from .adaptive_repetitions import settle
from .fingerprints import fingerprint
from .sweeps import Sweep, sweep

__all__ = ["Sweep", "fingerprint", "settle", "sweep"]
