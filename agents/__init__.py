"""The meta-strategies, all that is needed to write one, and the Mesa agent that wraps it."""

from ..scenarios.compiled import Floats, Ints, PerArm, Record, inline
from ..scenarios.fleet import Feedback
from .base import Chooser, MetaStrategy
from .elp_entrant import ELP
from .escalator import Escalator
from .exp3 import Exp3
from .faults import Fault, FaultError
from .fixed import Fixed
from .learner import Learner
from .logit import Logit
from .malicious import Malicious
from .mirror_descent import MirrorDescent
from .oneill import ONeill
from .paced_elp import PacedELP
from .player import Player
from .plugins.submissions import submissions
from .q_learning import QLearning
from .random_arm import Random
from .registry import BUILT_INS, entrant
from .regret_q import RegretQ
from .seat import Seat
from .threshold_elp import ThresholdELP

__all__ = [
    "BUILT_INS",
    "ELP",
    "Chooser",
    "Escalator",
    "Exp3",
    "Fault",
    "FaultError",
    "Feedback",
    "Fixed",
    "Floats",
    "Ints",
    "Learner",
    "Logit",
    "Malicious",
    "MetaStrategy",
    "MirrorDescent",
    "ONeill",
    "PacedELP",
    "PerArm",
    "Player",
    "QLearning",
    "Random",
    "Record",
    "RegretQ",
    "Seat",
    "ThresholdELP",
    "entrant",
    "inline",
    "submissions",
]
