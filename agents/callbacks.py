"""How the compiled loop calls Python functions."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ..scenarios.compiled import Record, call_python, hook_address
from ..scenarios.compiled.heartbeat import HEARTBEAT
from ..scenarios.fleet import Fleet, Hooks
from .faults import RunStoppedError, fault_from
from .match_link import NO_LINK, Link

Hook = Callable[[int, int, int], int]
"""Given the number of rounds that are over and, for a bid, the two last bids."""


class Callbacks(Record):
    """Keeps a Python agent's functions alive, and holds the exception that stopped it."""

    fleet: Fleet
    on_choose: int = 0
    on_learn: int = 0
    on_bid: int = 0
    calls: int = 0
    calls_per_move: int = 0
    """How often one move calls the user's Python: once, or once for each learner."""

    def __init__(
        self, fleet: Fleet, scope: Callable[[], AbstractContextManager[None]] | None = None
    ) -> None:
        super().__init__(fleet=fleet)
        self.scope = scope
        # Hooks keep whatever they raise. Only Ctrl-C can strike before one has begun, and a
        # worker ignores that.
        self.error: BaseException | None = None if HEARTBEAT.folder else KeyboardInterrupt()

    def hooks(self, link: Link = NO_LINK, calls_per_move: int = 0, **functions: Hook) -> Hooks:
        """Hooks that call these functions, given as `on_choose`, `on_learn` and `on_bid`."""
        self.calls_per_move = calls_per_move
        for name in functions.keys() - {"on_learn"} if link.is_limited else ():
            functions[name] = self.guarded(_metered(functions[name], link, calls_per_move))
        self.functions = {name: self.scoped(each) for name, each in functions.items()}
        hooks = Hooks(state=self, fleet=self.fleet)
        for name, function in self.functions.items():
            setattr(self, name, id(function))
            setattr(hooks, name, addresses()[name])
        return hooks

    def scoped(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, called with the agent's scope in force if it has one."""
        if (scope := self.scope) is None:
            return function

        def call(*arguments: Any) -> Any:
            with scope():
                return function(*arguments)

        return call

    def blame(self, entrant: str, error: BaseException) -> int:
        """Keep an entrant's exception, which can't cross compiled code, for the match to raise."""
        # A worker ignores Ctrl-C, so there the entrant itself must have raised it.
        stopped = isinstance(error, KeyboardInterrupt) and HEARTBEAT.folder is None
        stopped |= isinstance(error, RunStoppedError)
        self.error = error if stopped else fault_from(entrant, error)
        return 0

    def guarded(self, function: Hook) -> Hook:
        """Keep any exception of a hook in the same way, without holding the entrant to blame."""

        def hook(first: int, second: int, third: int) -> int:
            try:
                return function(first, second, third)
            except BaseException as error:
                self.error = error
                return 0

        return hook


def _metered(function: Hook, link: Link, calls: int) -> Hook:
    def hook(first: int, second: int, third: int) -> int:
        link.spend(calls)
        return function(first, second, third)

    return hook


def _on_choose(state: Callbacks, first: int, second: int) -> int:
    state.calls += state.calls_per_move
    return call_python(state.on_choose, state.fleet.round, 0, 0)


def _on_learn(state: Callbacks, first: int, second: int) -> int:
    return call_python(state.on_learn, state.fleet.round, 0, 0)


def _on_bid(state: Callbacks, mine: int, theirs: int) -> int:
    state.calls += state.calls_per_move
    return call_python(state.on_bid, state.fleet.round, mine, theirs)


@functools.cache
def addresses() -> dict[str, int]:
    relays = (_on_choose, _on_learn, _on_bid)
    return {each.__name__[1:]: hook_address(each, Callbacks, int, int) for each in relays}
