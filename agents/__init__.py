"""The meta-strategies, and the Mesa agent that wraps one."""

from .base import Chooser, MetaStrategy, Seat
from .elp import ELP
from .escalator import Escalator
from .exp3 import Exp3
from .faults import Fault, FaultError
from .fixed import Fixed
from .malicious import Malicious
from .mirror_descent import MirrorDescent
from .oneill import ONeill
from .paced_elp import PacedELP
from .player import Player
from .plugins.submissions import submissions
from .q_learning import QLearning
from .random_arm import Random
from .registry import BUILT_INS, entrant
from .threshold_elp import ThresholdELP

__all__ = [
    "BUILT_INS",
    "ELP",
    "Chooser",
    "Escalator",
    "Exp3",
    "Fault",
    "FaultError",
    "Fixed",
    "Malicious",
    "MetaStrategy",
    "MirrorDescent",
    "ONeill",
    "PacedELP",
    "Player",
    "QLearning",
    "Random",
    "Seat",
    "ThresholdELP",
    "entrant",
    "submissions",
]
