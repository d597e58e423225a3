"""Bandit mirror descent, from Chen and Lu, "Playing Congestion Games with Bandit Feedbacks" (2015).

A learner holds its mix π for an episode of H rounds, and estimates each arm's loss by its mean in
that episode. It then steps against this gradient, keeping every chance above a floor Λ.
"""

import math
from typing import Annotated, Final, Literal

import numpy as np
import pydantic

from ..core.settings import Positive, Share, Whole
from ..scenarios.base import InformationRule
from ..scenarios.compiled import Floats, PerArm, inline
from ..scenarios.compiled.vectors import accumulate, add_to, blend, draw, total
from ..scenarios.congestion.arms import RouteArms
from ..scenarios.fleet import Feedback, even_mix
from .base import Chooser, Name
from .learner import Learner
from .seat import Seat


@inline
def mirror_step(mix: Floats, gradient: Floats, step: float, floor: float, entropy: bool) -> None:
    """The paper's equation (3), in place.

    Entropy gives π ← max(Λ, c·π·exp(−ηg)), and the Euclidean regulariser π ← max(Λ, π − ηg − c),
    where c makes π sum to 1.
    """
    least = np.inf
    for loss in gradient:
        least = min(least, loss)
    for arm in range(len(mix)):
        move = step * (gradient[arm] - least)
        mix[arm] = mix[arm] * math.exp(-min(move, 500)) if entropy else mix[arm] - move
    # Each pass solves for c over the arms that the last left above the floor, until none drops.
    factor, shift, free = 1.0, -np.inf, len(mix) + 1
    for _ in range(len(mix) + 1):
        count, mass = 0, 0.0
        for chance in mix:
            if factor * chance - shift > floor:
                count, mass = count + 1, mass + chance
        if count in (0, free):
            break
        free, room = count, 1 - floor * (len(mix) - count)
        factor, shift = (room / mass, 0.0) if entropy else (1.0, (mass - room) / count)
    for arm in range(len(mix)):
        mix[arm] = max(floor, factor * mix[arm] - shift)


class Mixes(Learner):
    entropy: Final[bool]
    episode: Final[int]
    floor: Final[float]
    step: Final[float]
    """The floor and the step are negative if the learner is to set its own."""
    all_floors: Final[float]
    """The most that its own floors add up to, times the round."""
    recall: Final[float]
    """The share of each new mix that is the mean of its past mixes."""
    mix: PerArm
    past: PerArm
    """The sum of its mixes so far."""
    cumulative: PerArm
    gradient: PerArm
    losses: PerArm
    times_seen: PerArm
    """This episode's total loss of each arm, and how often it was seen."""

    @inline
    def choose(self) -> int:
        if self.round == 0:
            accumulate(self.cumulative, self.mix)
        return draw(self.cumulative, self.stream.uniform())

    @inline
    def learn(self, feedback: Feedback) -> None:
        seen = feedback.observations
        for index in range(feedback.first, feedback.last):
            add_to(self.losses, seen.arms[index], seen.loss[index])
            add_to(self.times_seen, seen.arms[index], seen.share[index])
        if self.every(self.episode):
            self.descend()

    @inline
    def descend(self) -> None:
        mean_loss, size = total(self.losses) / total(self.times_seen), 0.0
        for arm in range(self.arms):
            # An arm that was not seen keeps its last estimate: taking 0 would stall the descent.
            if self.times_seen[arm]:
                self.gradient[arm] = self.losses[arm] / self.times_seen[arm]
            elif self.round == self.episode:
                self.gradient[arm] = mean_loss
            size += self.mix[arm] * abs(self.gradient[arm])
            self.losses[arm] = self.times_seen[arm] = 0
        step = self.step if self.step >= 0 else 1 / size if size else 0.0
        falling = min(5, self.all_floors / self.arms) / self.round
        floor = self.floor if self.floor >= 0 else min(0.02, falling, 0.5 / self.arms)
        blend(self.past, 1.0, self.past, 1.0, self.mix)
        mirror_step(self.mix, self.gradient, step, min(floor, 1 / self.arms), self.entropy)
        blend(self.mix, 1 - self.recall, self.mix, self.recall / total(self.past), self.past)
        accumulate(self.cumulative, self.mix)


class MirrorDescent(Chooser):
    """Holds a mix of arms for an episode, then shifts it toward those that cost least.

    By default it measures losses against its own mean loss and lowers its floor as it goes, so it
    needs no tuning from one network to the next.
    """

    name: Name = "mirror-descent"
    regulariser: Literal["entropy", "euclidean"] = "entropy"
    episode: Annotated[Whole, pydantic.Field(ge=1, le=1_000_000_000)] = 20
    """H: the rounds between steps."""
    floor: Share | None = None
    """Λ: the least chance of each arm. The default starts at 0.02 and falls with the round."""
    step: Positive | None = None
    """η, for each unit of loss. The default is 1 over the learner's own mean loss."""
    recall: Share | None = None
    """The share of each new mix that is the mean of its past ones (Bousquet and Warmuth, 2002), so
    that it finds a road that reopens. The default is 0.002 in a network with no set floor, or 0."""

    @property
    def side_information(self) -> InformationRule:
        return "posted"

    def learners(self, seat: Seat) -> Mixes:
        drives = isinstance(seat.arms, RouteArms)
        recall = 0.002 if drives and self.floor is None else 0.0
        return Mixes.of(
            seat,
            entropy=self.regulariser == "entropy",
            episode=self.episode,
            floor=-1.0 if self.floor is None else self.floor,
            step=-1.0 if self.step is None else self.step,
            # A driver on a bad route slows the others, so more routes must not mean more trials.
            all_floors=20.0 if drives else math.inf,
            recall=recall if self.recall is None else self.recall,
            mix=even_mix(seat.fleet.arms),
        )
