"""The hooks through which a game's loop calls a meta-strategy's compiled state."""

import functools
from typing import Any, Protocol

import numpy as np

from ..scenarios.compiled import DEBUGGING, Record, choose_for, hook_address, learn_for, outline
from ..scenarios.fleet import AHEAD, Fleet, Hooks
from .callbacks import Callbacks
from .faults import IllegalMoveError
from .match_link import NO_LINK
from .mistakes import check_methods, compiling


class _Bidder(Protocol):
    def bid(self, mine: int, theirs: int) -> int: ...


def _choose(learners: Record, fleet: Fleet, _: int) -> int:
    legal = True
    for learner in range(fleet.size):
        arm = fleet.chosen[learner] = choose_for(learners, learner)
        legal &= (arm >= 0) & (arm < fleet.arms[learner])
    if len(fleet.ahead):
        legal &= _choose_ahead(learners, fleet)
    return int(legal)


@outline
def _choose_ahead(learners: Record, fleet: Fleet) -> bool:
    """Choose for the further rounds in which nothing will reach the fleet's one learner."""
    now, legal = fleet.round, True
    fleet.horizon = max(now + 1, min(fleet.due, now + AHEAD, fleet.rounds))
    for later in range(now + 1, fleet.horizon):
        fleet.round = later
        arm = fleet.ahead[later % AHEAD] = choose_for(learners, 0)
        legal &= (arm >= 0) & (arm < fleet.arms[0])
    fleet.round = now
    return legal


def _learn(learners: Record, fleet: Fleet, _: int) -> int:
    for learner in range(fleet.size):
        learn_for(learners, learner, fleet.feedback(learner))
    return 1


def _bid(learners: _Bidder, mine: int, theirs: int) -> int:
    return learners.bid(mine, theirs) + 1


_ADAPTERS: dict[str, Any] = {
    "choose": (_choose, Fleet),
    "learn": (_learn, Fleet),
    "bid": (_bid, int),
}


@functools.cache
def _addresses(state: type[Record]) -> dict[str, Any]:
    addresses = {}
    for name, (adapter, argument) in _ADAPTERS.items():
        if hasattr(state, name):
            with compiling(state, name):
                addresses[f"on_{name}"] = hook_address(adapter, state, argument, int)
    return addresses


def is_ours(state: Record) -> bool:
    return type(state).__module__.startswith("outbid.")


def hooks_for(state: Record, fleet: Fleet, entrant: str) -> Hooks:
    if not isinstance(state, Record):
        raise TypeError(f"learners must return a Learner or a Record, not {state!r:.60}")
    kind: type = type(state)
    if not is_ours(state):
        check_methods(kind)
        if DEBUGGING:
            return _in_python(state, fleet, entrant)
    return Hooks(state=state, fleet=fleet, **_addresses(kind))


def _in_python(state: Any, fleet: Fleet, entrant: str) -> Hooks:
    callbacks = Callbacks(fleet)

    def call(name: str, played: int, mine: int, theirs: int) -> int:
        try:
            return _run(state, fleet, name, mine, theirs)
        except BaseException as error:
            return callbacks.blame(entrant, error)

    names = [name for name in _ADAPTERS if hasattr(state, name)]
    return callbacks.hooks(
        NO_LINK, 0, **{f"on_{name}": functools.partial(call, name) for name in names}
    )


def _run(state: Any, fleet: Fleet, name: str, mine: int = 0, theirs: int = 0) -> int:
    """A hook, run as plain Python."""
    with np.errstate(all="ignore"):  # Compiled code is silent about overflow too.
        result = _ADAPTERS[name][0](state, mine if name == "bid" else fleet, theirs)
    if not result:
        raise illegal_arm(state, fleet) or IllegalMoveError("it moved illegally", state.bid)
    return int(result)


def illegal_arm(state: Any, fleet: Fleet) -> IllegalMoveError | None:
    for learner in np.flatnonzero((fleet.chosen < 0) | (fleet.chosen >= fleet.arms))[:1]:
        return IllegalMoveError(
            f"in round {fleet.round + 1}, the choice must be a whole number "
            f"from 0 to {fleet.arms[learner] - 1}, not {fleet.chosen[learner]}",
            getattr(state, "choose", None) or state.learn,
        )
    return None


def cause_of_failure(state: Record, fleet: Fleet) -> BaseException:
    """Compiled code can't say where it failed, so its methods are run once more in Python."""
    names = [name for name in _ADAPTERS if hasattr(state, name)]
    if illegal := illegal_arm(state, fleet):
        return illegal
    try:
        for name in names:
            _run(state, fleet, name)
    except (IndexError, AssertionError, ValueError, ArithmeticError, IllegalMoveError) as error:
        return error
    except Exception:  # It calls something that only compiled code can.
        pass
    message = f"in round {fleet.round + 1}, it raised, left an array's bounds or moved illegally"
    return IllegalMoveError(message, getattr(state, names[-1]))
