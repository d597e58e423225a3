"""Studies that both play and score: sweeps, fingerprints, searches and added repetitions."""

from .adaptive_repetitions import settle
from .exploits import Exploit, exploit
from .fingerprints import fingerprint
from .sweeps import Sweep, sweep
from .tuning import Tuning, tune

__all__ = ["Exploit", "Sweep", "Tuning", "exploit", "fingerprint", "settle", "sweep", "tune"]
