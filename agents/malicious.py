"""The spiteful learner."""

from ..core.settings import Spite
from .base import Name
from .elp_entrant import ELP


class Malicious(ELP):
    """ELP that cares only for its opponent's loss: its spite is 1 (the paper's section 6)."""

    name: Name = "malicious"
    spite: Spite = 1.0
