"""The spiteful learner."""

from ..core.settings import Share
from .base import Name
from .elp_entrant import ELP


class Malicious(ELP):
    """ELP that cares only for its opponent's loss: its spite is 1 (the paper's section 6)."""

    name: Name = "malicious"
    spite: Share = 1.0
