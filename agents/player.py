"""The Mesa agent that sits in a seat."""

import contextlib
import dataclasses
import weakref
from collections.abc import Callable

import mesa
import numpy as np

from ..scenarios.compiled import Floats, kernel
from ..scenarios.compiled.heartbeat import HEARTBEAT
from ..scenarios.fleet import Fleet, Hooks, Observations, Outcomes
from .base import MetaStrategy
from .callbacks import Callbacks
from .elp import Weights
from .faults import Fault, FaultError, fault_from
from .generators import seeded_globals
from .match_link import NO_LINK
from .mirror_descent import Mixes
from .seat import Seat
from .wiring import cause_of_failure, is_ours

SCOPES = weakref.WeakKeyDictionary[type, Callable[[], contextlib.AbstractContextManager[None]]]()
"""What puts the modules of a user's compiled meta-strategy in force. numba looks them up."""


class Player(mesa.Agent):  # type: ignore[misc]
    """One seat of a match, wrapping the meta-strategy that plays it.

    Attributes:
        meta_strategy: The entrant, with its settings.
        learners: The meta-strategy's live state, such as ELP's weights.
        fleet: The seat's learners as the game sees them, with the arms that they last chose.
        state: What the game keeps for the seat, such as an auction's account.
    """

    def __init__(self, model: mesa.Model, meta_strategy: MetaStrategy, seat: Seat) -> None:
        super().__init__(model)
        self.meta_strategy = meta_strategy
        self.name = meta_strategy.name
        self.position = seat.position
        self.arms = seat.arms
        self.fleet, self.state = seat.fleet, seat.state
        self.link = NO_LINK
        if not meta_strategy.is_built_in:
            self.link = model.link(self.name, seat.position)
            seat = dataclasses.replace(seat, link=self.link)
        self.hooks = connect(meta_strategy, seat)
        self.learners = self.hooks.state

    @classmethod
    def bandit(cls, model: mesa.Model, meta_strategy: MetaStrategy, seed: int) -> "Player":
        """The next seat of a match that Python referees, through `choose` and `learn`."""
        game = model.game
        arms = game.arm_set(meta_strategy.arm_choice(game))
        outcomes = Outcomes.single(Observations.blank(1, len(arms.names)))
        outcomes.bounds[1] = 1
        fleet = Fleet.of(arms.counts, model.rounds, seed, outcomes)
        seat = Seat(
            game, arms, fleet, seed, len(model.players), game.seat_state(), sees_other_arms=False
        )
        return cls(model, meta_strategy, seat)

    def choose(self) -> int:
        """The arm that it plays next."""
        if not _choose(self.hooks):
            raise self.failure()
        return int(self.fleet.chosen[0])

    def learn(self, payoff: float, reward: float) -> None:
        """End its round, with a payoff in the game's units and a reward in [0, 1]."""
        if not _learn(self.hooks, float(payoff), float(reward)):
            raise self.failure()

    def __repr__(self) -> str:
        return f"<Player {self.name}>"

    @property
    def payoff(self) -> float:
        """Its mean payoff per round so far."""
        return float(self.model.payoffs()[self.position])

    @property
    def calls(self) -> int:
        """How often its Python code has been asked for a move."""
        state = self.learners
        return (state.calls if isinstance(state, Callbacks) else 0) + self.link.retries

    @property
    def probabilities(self) -> Floats | None:
        """The chance of each of `arms.names`, as a mean over the seat's learners.

        It is None before the first round, and for a meta-strategy that holds no mix of arms.
        """
        state, fleet = self.learners, self.fleet
        if not fleet.round or not isinstance(state, Weights | Mixes) or not state.shows_mix:
            return None
        chances = state.probability if isinstance(state, Weights) else state.mix
        starts = fleet.starts[:-1]
        totals = [chances[starts[fleet.arms > arm] + arm].sum() for arm in range(fleet.arms.max())]
        return np.array(totals, np.float64) / int(fleet.size)

    def failure(self) -> BaseException:
        """Why the game's last call to this agent failed."""
        return failure(self.meta_strategy, self.hooks)


@kernel
def _choose(hooks: Hooks) -> bool:
    return hooks.choose()


@kernel
def _learn(hooks: Hooks, payoff: float, reward: float) -> bool:
    fleet, outcomes = hooks.fleet, hooks.fleet.outcomes
    outcomes.payoff[0], outcomes.reward[0], outcomes.loss[0] = payoff, reward, 1 - reward
    outcomes.observations.single(0, fleet.chosen[0], reward)
    fleet.round += 1
    return hooks.learn()


def connect(agent: MetaStrategy, seat: Seat) -> Hooks:
    """An agent's hooks. Unless it is a built-in, it is held to blame for all that it does."""
    if agent.is_built_in:
        return agent.connect(seat)
    with HEARTBEAT.running(seat.position, agent.setup_timeout):
        # Outbid's own stand-ins for a plug-in say for themselves whose fault an error is.
        is_stand_in = type(agent).__module__.startswith("outbid.")
        hooks = agent.connect(seat) if is_stand_in else _connect_compiled(agent, seat)
    if not ((seat.fleet.chosen >= 0) & (seat.fleet.chosen < seat.fleet.arms)).all():
        raise FaultError(Fault(agent.name, "illegal", "it starts on an arm that it does not have"))
    hooks.active_seat = seat.position + 1
    return hooks


def _connect_compiled(agent: MetaStrategy, seat: Seat) -> Hooks:
    """It may share its process with an agent in Python, which it must leave as it was."""
    with SCOPES.get(type(agent), contextlib.nullcontext)(), seeded_globals(seat.seed):
        try:
            return agent.connect(seat)
        except (Exception, SystemExit) as error:
            raise fault_from(agent.name, error) from error


def failure(agent: MetaStrategy, hooks: Hooks) -> BaseException:
    if isinstance(error := vars(hooks.state).get("error"), BaseException):
        return error
    if is_ours(hooks.state):
        message = f"in round {hooks.fleet.round + 1}, its compiled code raised or moved illegally"
        if agent.is_built_in:
            return RuntimeError(f"{agent.name}: {message}")
        return FaultError(Fault(agent.name, "illegal", message))
    with HEARTBEAT.running(hooks.active_seat - 1, agent.setup_timeout):
        return fault_from(agent.name, cause_of_failure(hooks.state, hooks.fleet))
