"""Agents written in plain Python, and how the compiled loop calls them."""

import array
import functools
import operator
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from ...scenarios.auction import DollarAuction
from ...scenarios.auction.strategies import read_bid
from ...scenarios.base import Arms, InformationRule
from ...scenarios.compiled.heartbeat import CALLS, HEARTBEAT
from ...scenarios.congestion.arms import RouteArms
from ...scenarios.fleet import Fleet, Hooks
from ..base import Chooser
from ..callbacks import Callbacks
from ..faults import IllegalMoveError, Unavailable
from ..generators import seed_globals
from ..seat import Seat
from .imports import Scope
from .retrying_calls import RetryingCalls
from .views import FeedbackView, History, RouteView, SeatView, Trips, View


class PythonAgent(Chooser):
    """A function or a class of the user's, loaded for one match."""

    setup_timeout: ClassVar[int] = 10

    is_called_per_learner: ClassVar[bool] = False

    code: Callable[..., Any]
    lenient: bool = False
    """Whether an illegal move counts as a pass or, for an arm, as keeping the last one."""
    scope: Scope | None = None
    """If given, this is put in force for each call of the agent."""

    def learners(self, seat: Seat) -> Callbacks:
        # Once more, since a library may draw numbers when it is first imported.
        seed_globals(seat.seed)
        return Callbacks(seat.fleet, self.scope.alone if self.scope else None)

    @property
    def is_built_in(self) -> bool:
        return False


class BiddingFunction(PythonAgent):
    """`bid(view)`, which is asked at each of its turns."""

    learns: ClassVar[bool] = False

    def connect(self, seat: Seat) -> Hooks:
        game, fleet, state = seat.game, seat.fleet, self.learners(seat)
        assert isinstance(game, DollarAuction)
        stake, budget, rounds = game.stake, game.budget, fleet.rounds
        history = History(seat, game)
        rng, new = np.random.default_rng(seat.seed), tuple.__new__
        memory: dict[Any, Any] = {}
        calls = RetryingCalls(self.code, seat.link, rng)

        def bid(played: int, mine: int, theirs: int) -> int:
            seen = (mine, theirs, stake, budget, played, rounds, history, rng, memory)
            try:
                try:
                    answer = calls.call(new(View, seen))
                except Unavailable as error:
                    answer = calls.after(error, new(View, seen))
                if answer is None:
                    return theirs + 1
                if type(answer) is int and theirs <= answer <= budget:
                    return answer + 1
                return self._read(answer, theirs, budget, seat) + 1
            except BaseException as error:
                return state.blame(self.name, error)

        return state.hooks(seat.link, 1, on_bid=bid)

    def _read(self, answer: object, theirs: int, budget: int, seat: Seat) -> int:
        try:
            return read_bid(answer, theirs, budget)
        except ValueError as error:
            if self.lenient:
                seat.link.ask("forgive", 1)
                return theirs
            raise IllegalMoveError(f"in round {seat.fleet.round + 1}, {error}", self.code) from None


class ChoosingClass(PythonAgent):
    """A class with `choose()` and `learn(feedback)`, of which each learner gets an instance."""

    is_called_per_learner: ClassVar[bool] = True

    @property
    def side_information(self) -> InformationRule:
        return "trace"

    def connect(self, seat: Seat) -> Hooks:
        fleet, state, rng = seat.fleet, self.learners(seat), np.random.default_rng(seat.seed)
        counts, chosen, heartbeat = fleet.arms.tolist(), fleet.chosen.data, HEARTBEAT.words.data
        arms, learners, build = seat.arms, [], state.scoped(self.code)
        for index, count in enumerate(counts):
            if isinstance(arms, RouteArms):
                view = SeatView(count, fleet.rounds, rng, *arms.of_pair(arms.pair.item(index)))
            else:
                view = SeatView(count, fleet.rounds, rng, arms.names_of(index))
            heartbeat[CALLS] += 1
            try:
                learners.append(build(view))
            except BaseException as error:
                state.blame(self.name, error)
                raise state.error or error from error

        choosing = RetryingCalls(operator.methodcaller("choose"), seat.link, rng)
        learning = RetryingCalls(lambda learner, feedback: learner.learn(feedback), seat.link, rng)

        def choose(*_: int) -> int:
            try:
                for index, learner in enumerate(learners):
                    heartbeat[CALLS] += 1
                    try:
                        arm = choosing.call(learner)
                    except Unavailable as error:
                        arm = choosing.after(error, learner)
                    if type(arm) is not int or not 0 <= arm < counts[index]:
                        arm = self._read(arm, learner, index, seat)
                    chosen[index] = arm
            except BaseException as error:
                return state.blame(self.name, error)
            return 1

        @state.guarded
        def learn(*_: int) -> int:
            for learner, feedback in zip(learners, _feedback(fleet, arms), strict=True):
                heartbeat[CALLS] += 1
                try:
                    try:
                        learning.call(learner, feedback)
                    except Unavailable as error:
                        learning.after(error, learner, feedback)
                except BaseException as error:
                    return state.blame(self.name, error)
            return 1

        return state.hooks(seat.link, fleet.size, on_choose=choose, on_learn=learn)

    def _read(self, answer: Any, learner: Any, index: int, seat: Seat) -> int:
        fleet = seat.fleet
        if (type(answer) is int or isinstance(answer, np.integer)) and 0 <= answer < fleet.arms[
            index
        ]:
            return int(answer)
        if self.lenient:
            seat.link.ask("forgive", 1)
            return int(fleet.chosen[index])
        raise IllegalMoveError(
            f"in round {fleet.round + 1}, the choice must be a whole number "
            f"from 0 to {fleet.arms[index] - 1}, not {answer!r:.60}",
            learner.function if isinstance(learner, Driver) else learner.choose,
        )


class Driver:
    """Makes a `route(view)` function into a class that chooses and learns."""

    def __init__(self, seat: SeatView, function: Callable[[RouteView], int]) -> None:
        self.seat, self.function = seat, function
        self.routes, self.costs = array.array("h"), array.array("d")
        self.history = Trips(self.routes, self.costs)
        self.seen: tuple[Mapping[int, float], Mapping[int, float]] = {}, {}
        self.memory: dict[Any, Any] = {}

    def choose(self) -> int:
        arms, rounds, rng, names, links, free_flow = self.seat
        played = len(self.routes)
        return self.function(
            RouteView(
                arms,
                names,
                links,
                free_flow,
                played,
                rounds,
                self.history,
                *self.seen,
                rng,
                self.memory,
            )
        )

    def learn(self, feedback: FeedbackView) -> None:
        self.routes.append(feedback.arm)
        self.costs.append(-feedback.payoff)
        self.seen = feedback.losses, feedback.link_costs


@functools.lru_cache(maxsize=4096)
def _members(bits: bytes) -> list[int]:
    flags = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
    return np.flatnonzero(flags).tolist()


def _feedback(fleet: Fleet, own_arms: Arms) -> Iterator[FeedbackView]:
    """Each learner's. Those who share a slot share one, which is why it is read-only."""
    outcomes = fleet.outcomes
    stride, seen, bounds = outcomes.stride, outcomes.observations, outcomes.bounds.data
    made: dict[int, FeedbackView] = {}
    for learner, (first, arm) in enumerate(zip(outcomes.slot.data, fleet.taken.data, strict=True)):
        slot = first + stride * arm
        if slot not in made:
            rewards: dict[int, float] = {}
            losses: dict[int, float] = {}
            for index in range(bounds[slot], bounds[slot + 1]):
                arms = _members(seen.arms[index].tobytes())
                if not seen.share[index]:
                    for each in arms:
                        rewards[each] += seen.reward.item(index)
                        losses[each] += seen.loss.item(index)
                    continue
                rewards |= dict.fromkeys(arms, seen.reward.item(index))
                losses |= dict.fromkeys(arms, seen.loss.item(index))
            rewards.pop(arm, None)
            costs = {}
            if len(outcomes.links) and isinstance(own_arms, RouteArms):
                rewards = {each: min(max(reward, 0.0), 1.0) for each, reward in rewards.items()}
                links = own_arms.driven(learner, arm, fleet.round).tolist()
                costs = {link: outcomes.links.item(link) for link in links}
            own = outcomes.payoff.item(slot), outcomes.reward.item(slot)
            made[slot] = FeedbackView(
                arm, *own, *map(types.MappingProxyType, (rewards, losses, costs))
            )
        yield made[slot]
