"""Agents written in plain Python, and how the compiled loop calls them."""

import array
import functools
import types
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from ...scenarios.auction import DollarAuction
from ...scenarios.auction.strategies import read_bid
from ...scenarios.base import SideInformation
from ...scenarios.compiled import Callback, Record
from ...scenarios.fleet import Fleet, Hooks
from ..base import Chooser, Seat
from ..faults import IllegalMoveError, fault_from
from .views import FeedbackView, History, RouteView, SeatView, Trips, View


class Callbacks(Record):
    """Keeps a Python agent's hooks alive, and holds the exception that stopped it."""

    def __init__(self) -> None:
        super().__init__()
        self.error: BaseException | None = None
        self.kept: list[Callback] = []

    def hook(self, function: Callable[[int, int, int], int]) -> int:
        self.kept.append(Callback(function))
        return self.kept[-1].address


class Guest(Chooser):
    """A function or a class of the user's, loaded for one match."""

    code: Callable[..., Any]

    def learners(self, seat: Seat) -> Callbacks:
        return Callbacks()

    @property
    def is_built_in(self) -> bool:
        return False

    def _stop(self, state: Callbacks, error: BaseException) -> int:
        """Exceptions can't cross compiled code, so the match raises this one afterwards."""
        state.error = (
            error if isinstance(error, KeyboardInterrupt) else fault_from(self.name, error)
        )
        return 0


class BiddingFunction(Guest):
    """`bid(view)`, which is asked at each of its turns."""

    learns: ClassVar[bool] = False

    def connect(self, seat: Seat) -> Hooks:
        game, fleet, state = seat.game, seat.fleet, self.learners(seat)
        assert isinstance(game, DollarAuction)
        assert seat.ledger is not None
        stake, budget, rounds = game.stake, game.budget, fleet.rounds
        function = self.code
        history = History(seat.ledger, lambda: fleet.round, seat.position, stake)
        rng, new = np.random.default_rng(seat.seed), tuple.__new__
        memory: dict[Any, Any] = {}

        def bid(_: int, mine: int, theirs: int) -> int:
            try:
                seen = (mine, theirs, stake, budget, fleet.round, rounds, history, rng, memory)
                answer = function(new(View, seen))
                if answer is None:
                    return theirs + 1
                if type(answer) is int and theirs <= answer <= budget:
                    return answer + 1
                try:
                    return read_bid(answer, theirs, budget) + 1
                except ValueError as error:
                    raise IllegalMoveError(f"in round {fleet.round + 1}, {error}") from None
            except BaseException as error:
                return self._stop(state, error)

        return Hooks(state=state, fleet=fleet, on_bid=state.hook(bid))


class ChoosingClass(Guest):
    """A class with `choose()` and `learn(feedback)`, of which each learner gets an instance."""

    @property
    def side_information(self) -> SideInformation:
        return "trace"

    def connect(self, seat: Seat) -> Hooks:
        fleet, state = seat.fleet, self.learners(seat)
        rng, counts, names = (
            np.random.default_rng(seat.seed),
            fleet.arms.tolist(),
            seat.arms.names_of,
        )
        try:
            learners = [
                self.code(SeatView(count, fleet.rounds, rng, names(index)))
                for index, count in enumerate(counts)
            ]
        except (Exception, SystemExit) as error:
            raise fault_from(self.name, error) from error
        chosen = fleet.chosen.data

        def choose(*_: int) -> int:
            try:
                for index, learner in enumerate(learners):
                    chosen[index] = _read_arm(learner.choose(), counts[index], fleet)
            except BaseException as error:
                return self._stop(state, error)
            return 1

        def learn(*_: int) -> int:
            try:
                for learner, feedback in zip(learners, _feedback(fleet), strict=True):
                    learner.learn(feedback)
            except BaseException as error:
                return self._stop(state, error)
            return 1

        hooks = {"on_choose": state.hook(choose), "on_learn": state.hook(learn)}
        return Hooks(state=state, fleet=fleet, **hooks)


class Driver:
    """Makes a `route(view)` function into a class that chooses and learns."""

    def __init__(self, seat: SeatView, function: Callable[[RouteView], int]) -> None:
        self.seat, self.function = seat, function
        self.routes, self.costs = array.array("h"), array.array("d")
        self.history = Trips(self.routes, self.costs)
        self.seen: Mapping[int, float] = {}
        self.memory: dict[Any, Any] = {}

    def choose(self) -> int:
        arms, rounds, rng, names = self.seat
        played = len(self.routes)
        return self.function(
            RouteView(arms, names, played, rounds, self.history, self.seen, rng, self.memory)
        )

    def learn(self, feedback: FeedbackView) -> None:
        self.routes.append(feedback.arm)
        self.costs.append(-feedback.payoff)
        self.seen = feedback.losses


def _read_arm(answer: Any, count: int, fleet: Fleet) -> int:
    if isinstance(answer, int | np.integer) and type(answer) is not bool and 0 <= answer < count:
        return int(answer)
    raise IllegalMoveError(
        f"in round {fleet.round + 1}, the choice must be a whole number from 0 to {count - 1}, "
        f"not {answer!r:.60}"
    )


@functools.lru_cache(maxsize=4096)
def _members(bits: bytes) -> list[int]:
    flags = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
    return np.flatnonzero(flags).tolist()


def _feedback(fleet: Fleet) -> list[FeedbackView]:
    """Each learner's. Those who share a slot share one, which is why it is read-only."""
    outcomes = fleet.outcomes
    stride, seen, bounds = outcomes.stride, outcomes.sightings, outcomes.bounds.data
    made: dict[int, FeedbackView] = {}
    feedback = []
    for first, arm in zip(outcomes.slot.data, fleet.chosen.data, strict=True):
        slot = first + stride * arm
        if slot not in made:
            rewards: dict[int, float] = {}
            losses: dict[int, float] = {}
            for index in range(bounds[slot], bounds[slot + 1]):
                arms = _members(seen.arms[index].tobytes())
                rewards |= dict.fromkeys(arms, seen.reward.item(index))
                losses |= dict.fromkeys(arms, seen.loss.item(index))
            rewards.pop(arm, None)
            own = outcomes.payoff.item(slot), outcomes.reward.item(slot)
            made[slot] = FeedbackView(arm, *own, *map(types.MappingProxyType, (rewards, losses)))
        feedback.append(made[slot])
    return feedback
