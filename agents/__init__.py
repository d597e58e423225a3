"""The meta-strategies, all that is needed to write one, and the Mesa agent that wraps it."""

from ..scenarios.compiled import Floats, Ints, PerArm, Record, inline
from ..scenarios.fleet import Feedback
from .base import Chooser, MetaStrategy
from .bully import Bully
from .elp_entrant import ELP
from .escalator import Escalator
from .exp3 import Exp3
from .exp3_ix import Exp3IX
from .faults import Fault, FaultError, RunStoppedError, Unavailable
from .fixed import Fixed
from .hedge import Hedge
from .leader import Leader
from .learner import Learner
from .logit import Logit
from .malicious import Malicious
from .mirror_descent import MirrorDescent
from .oneill import ONeill
from .paced_elp import PacedELP
from .phases import Phases
from .player import Player
from .plugins.submissions import submissions
from .q_learning import QLearning
from .quantal import Quantal
from .random_arm import Random
from .registry import BUILT_INS, entrant
from .regret_matching import RegretMatching
from .regret_q import RegretQ
from .seat import Seat
from .thompson import Thompson
from .threshold_elp import ThresholdELP
from .tsallis_inf import TsallisINF
from .turn_taker import TurnTaker
from .ucb1 import UCB1

__all__ = [
    "BUILT_INS",
    "ELP",
    "UCB1",
    "Bully",
    "Chooser",
    "Escalator",
    "Exp3",
    "Exp3IX",
    "Fault",
    "FaultError",
    "Feedback",
    "Fixed",
    "Floats",
    "Hedge",
    "Ints",
    "Leader",
    "Learner",
    "Logit",
    "Malicious",
    "MetaStrategy",
    "MirrorDescent",
    "ONeill",
    "PacedELP",
    "PerArm",
    "Phases",
    "Player",
    "QLearning",
    "Quantal",
    "Random",
    "Record",
    "RegretMatching",
    "RegretQ",
    "RunStoppedError",
    "Seat",
    "Thompson",
    "ThresholdELP",
    "TsallisINF",
    "TurnTaker",
    "Unavailable",
    "entrant",
    "inline",
    "submissions",
]
