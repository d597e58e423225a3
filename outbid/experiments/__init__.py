"""The claims of both papers, each run as an experiment on the match models.

An experiment is a module with `run(lab) -> Outcome`. Its criteria are constants at its top.
"""

from .claims import Claim, Outcome
from .running import EXPERIMENTS, reproduce

__all__ = ["EXPERIMENTS", "Claim", "Outcome", "reproduce"]
