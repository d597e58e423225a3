"""Outbid's champion, which leads where it can and follows where it must."""

from collections.abc import Hashable
from typing import ClassVar, Final

import numpy as np

from ..scenarios import Scenario
from ..scenarios.base import InformationRule
from ..scenarios.compiled import inline
from ..scenarios.fleet import Feedback
from .base import MetaStrategy, Name, auction_of
from .elp_tuning import AdaptiveWeights
from .seat import Seat
from .stances import FOLLOW, Stances

_follow, _learn = AdaptiveWeights.choose, AdaptiveWeights.learn


class LeaderWeights(AdaptiveWeights):
    """ELP that plays only while it follows. Its first two arms share and threaten."""

    stances: Stances
    stake: Final[int]
    led: int

    shows_mix = False

    @property
    @inline
    def round(self) -> int:
        """How many rounds it has followed."""
        return self.fleet.round - self.led

    @inline
    def choose(self) -> int:
        arm = self.stances.move()
        if arm == FOLLOW:
            arm = _follow(self)
        self.fleet.due = 0  # Any round may change its stance.
        return arm

    @inline
    def learn(self, feedback: Feedback) -> None:
        if self.stances.move() == FOLLOW:
            _learn(self, feedback)
        else:
            self.led += 1
        self.stances.observe(feedback.payoff / self.stake, self.fleet.round)


class Leader(MetaStrategy):
    """Commits where the opponent gives way, shares with one that shares, and otherwise learns.

    It threatens as `bully` does, shares as `turn-taker` does, and learns as ELP does. It judges
    each only by the profit that it brings.
    """

    drives: ClassVar[bool] = False

    name: Name = "leader"

    @property
    def side_information(self) -> InformationRule:
        return "trace"

    def arm_choice(self, game: Scenario) -> Hashable:
        """The default arms, and some modest jumps."""
        auction = auction_of(game)
        stake, budget = auction.stake, auction.budget
        jumps = [max(1, round(stake * share)) for share in (0.1, 0.2, 0.3)]
        ladders = [f"ladder({jump},{jump},{min(stake - 1, budget)})" for jump in jumps]
        arms = ["ladder(1,1,1)", f"ladder(1,1,{budget})"]
        return (
            *arms,
            *(n for n in dict.fromkeys([*auction.arm_set().names, *ladders]) if n not in arms),
        )

    def learners(self, seat: Seat) -> LeaderWeights:
        game, fleet = auction_of(seat.game), seat.fleet
        war, purse = 1 + game.budget / game.stake, (game.funds or np.inf) / game.stake
        return LeaderWeights.of(
            seat,
            stances=Stances.of(fleet.stream, fleet.rounds, war, purse),
            stake=game.stake,
            rate=np.log(fleet.arms),
            exploration=seat.exploration(self.spite > 0).mix,
        )
