"""What passes between the referee and an agent's own process.

For each match, the referee sends the agent and then a copy of its seat, and then one request for
each call. An empty message ends the match. From an agent that it does not trust, the referee reads
only numbers and JSON, never a pickle.
"""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...agents import MetaStrategy, Seat
from ...agents.match_link import Link
from ...scenarios import Scenario
from ...scenarios.fleet import Fleet, Observations, Outcomes
from .child import Context

CHOOSE, LEARN, BID = range(3)
HOOKS = "on_choose", "on_learn", "on_bid"
REQUEST = struct.Struct("=bqhh")
"""Which hook to call, the round, and the two last bids. Data that the call needs follows, which
for bids is only with the first of a round."""
GOOD, BAD, BROKEN, QUESTION = b"+", b"-", b"?", b"q"
"""A reply's first byte: an answer, the agent's fault, a failure of Outbid's code beside it, or a
question for its match's link, after which the call goes on."""


class Trust(NamedTuple):
    """What only a trusted agent's process is given."""

    context: Context
    heartbeat: Path


def agent_words(seat: Seat) -> memoryview:
    """The part of a seat's state that goes back to the referee, before the agent's choices."""
    return seat.state.memory[: 8 * seat.state.agent_words]


def feedback_arrays(fleet: Fleet) -> list[Any]:
    """The arrays in which a game writes what a seat may know of a round."""
    outcomes, seen = fleet.outcomes, fleet.outcomes.observations
    numbers = [outcomes.payoff, outcomes.reward, outcomes.loss, outcomes.bounds, outcomes.links]
    return [*numbers, seen.arms, seen.revealed_by, seen.reward, seen.loss, seen.share, fleet.taken]


class SeatCopy(NamedTuple):
    """A seat without its opponents or its referee, in a form that can be pickled."""

    game: Scenario
    rounds: int
    seed: int
    position: int
    sees_other_arms: bool
    full_feedback: bool
    slot: Any
    stride: int
    arrays: list[Any]
    noise: float

    @classmethod
    def of(cls, seat: Seat) -> "SeatCopy":
        fleet, outcomes = seat.fleet, seat.fleet.outcomes
        place = seat.game, fleet.rounds, seat.seed, seat.position, seat.sees_other_arms
        slots = outcomes.slot, outcomes.stride, feedback_arrays(fleet)
        return cls(*place, seat.full_feedback, *slots, fleet.noise)

    def seat(self, agent: MetaStrategy, link: Link) -> Seat:
        payoff, reward, loss, bounds, links, sets, revealed_by, rewards, losses, share, taken = map(
            np.array, self.arrays
        )
        seen = Observations(
            arms=sets, revealed_by=revealed_by, reward=rewards, loss=losses, share=share
        )
        outcomes = Outcomes(
            slot=self.slot,
            stride=self.stride,
            payoff=payoff,
            reward=reward,
            loss=loss,
            observations=seen,
            bounds=bounds,
            links=links,
        )
        game, arms = self.game, self.game.arm_set(agent.arm_choice(self.game))
        fleet = Fleet.of(arms.counts, self.rounds, self.seed, outcomes)
        fleet.taken, fleet.noise = taken, self.noise
        last_bids = np.zeros((self.rounds, 1 + game.seats_for(0)), np.int16)
        return Seat(
            game,
            arms,
            fleet,
            self.seed,
            self.position,
            game.seat_state(),
            last_bids,
            self.sees_other_arms,
            self.full_feedback,
            link,
        )
