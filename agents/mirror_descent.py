"""Bandit mirror descent, from Chen and Lu, "Playing Congestion Games with Bandit Feedbacks" (2015).

A learner holds its mix π for an episode of H rounds, and estimates each arm's loss by its mean in
that episode. It then steps against this gradient, keeping every chance above a floor Λ.
"""

import math
from typing import Annotated, Literal

import numpy as np
import pydantic

from ..scenarios.base import SideInformation
from ..scenarios.compiled import Floats, Record, inline
from ..scenarios.compiled.lanes import part, zeros
from ..scenarios.compiled.vectors import accumulate, add_to, draw, total
from ..scenarios.fleet import Feedback, Fleet, even_mix
from ..scenarios.settings import Positive, Share, Whole
from .base import Chooser, Name, Seat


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


class Mixes(Record):
    fleet: Fleet
    entropy: bool
    episode: int
    floor: float
    step: float
    """Both are negative if the learners are to set their own."""
    mix: Floats
    running: Floats
    gradient: Floats
    losses: Floats
    sightings: Floats
    """This episode's total loss of each arm, and how often it was seen."""

    @inline
    def choose(self, learner: int) -> int:
        if self.fleet.round == 0:
            self.publish(learner)
        return draw(part(self.running, self.fleet.span(learner)), self.fleet.stream.uniform())

    @inline
    def learn(self, learner: int, feedback: Feedback) -> None:
        arms, seen = self.fleet.span(learner), feedback.sightings
        for index in range(np.uint32(feedback.first), np.uint32(feedback.last)):
            add_to(part(self.losses, arms), seen.arms[index], seen.loss[index])
            add_to(part(self.sightings, arms), seen.arms[index], seen.share[index])
        if np.uint32(self.fleet.round) % np.uint32(self.episode) == 0:
            self.descend(learner)

    @inline
    def descend(self, learner: int) -> None:
        fleet, span = self.fleet, self.fleet.span(learner)
        losses, sightings = part(self.losses, span), part(self.sightings, span)
        arms = span[0], span[0] + fleet.arms[learner]
        mix, gradient = part(self.mix, arms), part(self.gradient, arms)
        mean_loss, size = total(losses) / total(sightings), 0.0
        for arm in range(len(mix)):
            # An arm that was not seen keeps its last estimate: taking 0 would stall the descent.
            if sightings[arm]:
                gradient[arm] = losses[arm] / sightings[arm]
            elif fleet.round == self.episode:
                gradient[arm] = mean_loss
            size += mix[arm] * abs(gradient[arm])
            losses[arm] = sightings[arm] = 0
        step = self.step if self.step >= 0 else 1 / size if size else 0.0
        floor = self.floor if self.floor >= 0 else min(0.02, 5 / fleet.round, 0.5 / len(mix))
        mirror_step(mix, gradient, step, min(floor, 1 / len(mix)), self.entropy)
        self.publish(learner)

    @inline
    def publish(self, learner: int) -> None:
        arms = self.fleet.span(learner)
        accumulate(part(self.running, arms), part(self.mix, arms))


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
    """Λ: the least chance of each arm. The default is min(0.02, 5 / round)."""
    step: Positive | None = None
    """η, for each unit of loss. The default is 1 over the learner's own mean loss."""

    @property
    def side_information(self) -> SideInformation:
        return "posted"

    def learners(self, seat: Seat) -> Mixes:
        mix, running, gradient, losses, sightings = zeros(5, seat.fleet.width)
        mix[:] = even_mix(seat.fleet.arms)
        return Mixes(
            fleet=seat.fleet,
            entropy=self.regulariser == "entropy",
            episode=self.episode,
            floor=-1.0 if self.floor is None else self.floor,
            step=-1.0 if self.step is None else self.step,
            mix=mix,
            running=running,
            gradient=gradient,
            losses=losses,
            sightings=sightings,
        )
