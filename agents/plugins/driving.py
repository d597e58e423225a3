"""`drive(view)`: one function that routes all of a seat's drivers, with arrays."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ...scenarios.base import InformationRule
from ...scenarios.compiled import Floats, Floats2, Longs
from ...scenarios.congestion.arms import RouteArms
from ...scenarios.fleet import Hooks
from ..faults import IllegalMoveError
from ..seat import Seat
from .python_agents import PythonAgent
from .retrying_calls import RetryingCalls
from .views import refuse_setting


def _frozen(values: NDArray[Any]) -> NDArray[Any]:
    """A view of an array that can't be written."""
    (view := values.view()).setflags(write=False)
    return view


class ByPair(Sequence[Any]):
    """A tuple for each pair, which is built when it is first read."""

    def __init__(self, arms: RouteArms, field: str) -> None:
        self._arms, self._field = arms, field

    def __len__(self) -> int:
        return len(self._arms.drivers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(chosen := range(len(self))[index], range):
            return [self[pair] for pair in chosen]
        return getattr(self._arms.of_pair(chosen), self._field)


class LastRound:
    """What a seat's drivers saw in the round that has just ended."""

    def __init__(self, seat: Seat, arms: RouteArms) -> None:
        self._fleet, self._arms, self._sees_all = seat.fleet, arms, seat.full_feedback

    def own(self, values: Floats) -> Floats:
        """Each driver's entry in one of the outcomes' arrays."""
        fleet, outcomes = self._fleet, self._fleet.outcomes
        if not fleet.round:
            return np.full(fleet.size, np.nan)
        return values.take(outcomes.slot + fleet.taken) if outcomes.stride else values.copy()

    def losses(self) -> Floats2:
        fleet, outcomes, arms = self._fleet, self._fleet.outcomes, self._arms
        losses = np.full((fleet.size, len(arms.names)), np.nan)
        if fleet.round and self._sees_all:
            seen = np.arange(len(arms.names)) < fleet.arms[:, None]
            first = outcomes.bounds[outcomes.slot + fleet.taken]
            places = first[:, None] + np.arange(len(arms.names))
            losses[seen] = outcomes.observations.loss[places[seen]]
        else:
            losses[np.arange(fleet.size), fleet.taken] = self.own(outcomes.loss)
        return losses

    def link_costs(self) -> Floats:
        fleet, arms = self._fleet, self._arms
        costs = np.full(len(arms.solved.network.costs), np.nan)
        if fleet.round and len(fleet.outcomes.links):
            routes = arms.solved.period_of(fleet.round).solved.routes
            taken = arms.route[arms.slot_bounds[arms.pair] + fleet.taken]
            takers = np.bincount(taken, minlength=len(routes)).astype(np.float64)
            driven = routes.load(takers, len(costs)) > 0
            costs[driven] = fleet.outcomes.links[driven]
        return costs


class DriveView(NamedTuple):
    """What `drive(view)` knows. The first five have an entry for each of its drivers."""

    routes: Longs
    """How many it may choose from."""
    pair: Longs
    """The number of its origin and destination."""
    weight: Floats
    """The demand that it carries."""
    last_route: Longs
    last_cost: Floats
    """Its last trip. Before the first round they are 0 and NaN."""
    free_flow: Floats2
    """By pair and route, the cost on empty roads, or infinity where there is no such route."""
    names: ByPair
    links: ByPair
    """By pair and route, its nodes, and its links by their place in the network."""
    round: int
    """How many rounds of this match are over."""
    rounds: int
    rng: np.random.Generator
    memory: dict[Any, Any]
    """Mine to fill. It lasts for one match."""
    seen: LastRound

    def __setattr__(self, field: str, value: object) -> NoReturn:
        refuse_setting(field)

    @property
    def costs(self) -> Floats2:
        """By driver and route, the losses that it saw in the last round, and NaN for the rest."""
        return self.seen.losses()

    @property
    def link_costs(self) -> Floats:
        """With feedback by link, the last cost of each link that my drivers took, or else NaN."""
        return self.seen.link_costs()


class DrivingFunction(PythonAgent):
    """`drive(view)`, which is called once a round."""

    @property
    def side_information(self) -> InformationRule:
        return "posted"

    def connect(self, seat: Seat) -> Hooks:
        fleet, state, arms = seat.fleet, self.learners(seat), seat.arms
        assert isinstance(arms, RouteArms)
        seen, rng = LastRound(seat, arms), np.random.default_rng(seat.seed)
        calls = RetryingCalls(self.code, seat.link, rng)
        view: Callable[..., DriveView] = functools.partial(
            DriveView,
            routes=_frozen(fleet.arms.astype(np.int64)),
            pair=_frozen(arms.pair.astype(np.int64)),
            weight=_frozen(arms.weight[arms.pair]),
            free_flow=_frozen(arms.free_flow.copy()),
            names=ByPair(arms, "names"),
            links=ByPair(arms, "links"),
            rounds=fleet.rounds,
            rng=rng,
            memory={},
            seen=seen,
        )

        def choose(played: int, *_: int) -> int:
            try:
                routes, costs = fleet.taken.astype(np.int64), seen.own(-fleet.outcomes.payoff)
                answer = calls.with_retries(view(round=played, last_route=routes, last_cost=costs))
                self._take(answer, seat)
            except BaseException as error:
                return state.blame(self.name, error)
            return 1

        # In a process of its own, it is sent a round's results only if it learns.
        return state.hooks(seat.link, 1, on_choose=choose, on_learn=lambda *_: 1)

    def _take(self, answer: Any, seat: Seat) -> None:
        fleet, illegal = seat.fleet, seat.fleet.size
        try:
            routes = np.asarray(answer)
        except ValueError:  # Its rows differ in length.
            routes = np.asarray(None)
        if routes.shape != fleet.chosen.shape or routes.dtype.kind not in "biuf":
            given = f"an array of shape {routes.shape} and type {routes.dtype}"
            wrong = f"it must return a route for each of its {fleet.size:,} drivers, not "
            wrong += given if routes.ndim else f"{answer!r:.60}"
        else:
            legal = (routes >= 0) & (routes < fleet.arms)
            if routes.dtype.kind == "f":
                legal &= routes == routes.round()
            if legal.all():
                fleet.chosen[:] = routes
                return
            fleet.chosen[legal], driver = routes[legal], legal.argmin()
            illegal -= int(legal.sum())
            wrong = (
                f"driver {driver}'s route must be a whole number "
                f"from 0 to {fleet.arms[driver] - 1}, not {routes[driver]}"
            )
        if not self.lenient:
            raise IllegalMoveError(f"in round {fleet.round + 1}, {wrong}", self.code)
        seat.link.ask("forgive", illegal)
