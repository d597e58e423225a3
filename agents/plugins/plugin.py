"""An entrant whose code is the user's."""

import contextlib
import copy
import functools
import inspect
import types
from typing import Any, ClassVar

from ...scenarios import DollarAuction, InputError, Scenario
from ...scenarios.compiled import Record
from ...scenarios.watch import WATCH
from ..base import Chooser, MetaStrategy, Seat
from ..faults import fault_from
from . import pickling
from .cells import Isolated
from .guests import BiddingFunction, ChoosingClass, Driver
from .sources import FileSource, Source

COMMON = ("name", "spite", "arms")
"""The settings that are Outbid's, and that a compiled plug-in is given too."""

RESERVED = (*COMMON, "isolated")
"""All the settings that are Outbid's. Any other is the agent's own."""

_compiled: dict[str, Any] = {}
"""Compiled agents stay loaded, because to run their files again would compile them again."""


class Plugin(Chooser):
    """Stands for the user's agent until a match begins. None of its code runs before that."""

    patience: ClassVar[int] = 10

    source: Source
    settings: dict[str, Any]
    isolated: bool = False
    """Whether it plays each match of a tournament in a fresh process of its own."""
    lenient: bool = False

    @property
    def is_built_in(self) -> bool:
        return False

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        own = sorted(self.model_fields_set.intersection(RESERVED))
        return {"agent": described["source"], **described["settings"]} | {
            key: described[key] for key in own
        }

    def identity(self, game: Scenario) -> list[Any]:
        code = [self.source.digest(), pickling.digest(self.settings), self.lenient]
        return [*super().identity(game), *code]

    def learners(self, seat: Seat) -> Record:
        raise TypeError("a plug-in plays through the meta-strategy that `resolve` returns")

    def resolve(
        self, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        if self.isolated and WATCH.trace:
            return Isolated.start(self, game, seat, seed, undo)
        refuse_isolated(self)
        with WATCH.over(seat, self.patience):
            return self.load(game, undo)

    def load(self, game: Scenario, undo: contextlib.ExitStack) -> MetaStrategy:
        """Run the user's code in this process, afresh."""
        common = {key: getattr(self, key) for key in self.model_fields_set.intersection(COMMON)}
        try:
            agent = self._find(game, undo)
            settings = copy.deepcopy(self.settings)  # It may change them.
            if inspect.isclass(agent) and issubclass(agent, MetaStrategy):
                agent = agent(**common, **settings)
            elif isinstance(agent, MetaStrategy):
                agent = _with_settings(agent, common | settings)
            if isinstance(agent, MetaStrategy):
                game.arm_set(agent.arm_choice(game))
                return agent.model_copy(update={"name": self.name})
            if not (
                _chooses(agent) if inspect.isclass(agent) else game.function and callable(agent)
            ):
                raise TypeError(f"{self.source.name} is not {_wanted(game.function)}")
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not WATCH.trace:
                raise
            raise fault_from(self.name, error, loading=True) from error
        code = functools.partial(agent, **settings) if settings else agent
        if inspect.isclass(agent):
            return ChoosingClass(**common, code=code, lenient=self.lenient)
        if isinstance(game, DollarAuction):
            return BiddingFunction(**common, code=code, lenient=self.lenient)
        driver = functools.partial(Driver, function=code)
        return ChoosingClass(**common, code=driver, lenient=self.lenient)

    def _find(self, game: Scenario, undo: contextlib.ExitStack) -> Any:
        key = self.source.digest() if isinstance(self.source, FileSource) else ""
        if key in _compiled:
            return _compiled[key]
        loaded = undo.enter_context(contextlib.ExitStack())
        agent = loaded.enter_context(self.source.load())
        if isinstance(agent, types.ModuleType):
            agent = _find_agent(agent, game.function, self.source.name)
        if key and inspect.isclass(agent) and issubclass(agent, MetaStrategy):
            _compiled[key], _compiled[f"{key} importer"] = agent, loaded.pop_all()
        return agent


def refuse_isolated(agent: MetaStrategy) -> None:
    """Only a tournament's worker can keep an entrant apart, so elsewhere it must not run."""
    if isinstance(agent, Plugin) and agent.isolated:
        raise InputError(
            f"{agent.name} is isolated, but here its code would run in your own process: "
            "if you trust it, enter it without `isolated`"
        )


def _with_settings(agent: MetaStrategy, settings: dict[str, Any]) -> MetaStrategy:
    """A meta-strategy that the user built, built again if its entrant has other settings."""
    own = dict(agent)
    if all(key == "name" or (key in own and own[key] == settings[key]) for key in settings):
        return agent
    return type(agent)(**own | settings)


def _chooses(candidate: type) -> bool:
    return all(callable(getattr(candidate, method, None)) for method in ("choose", "learn"))


def _wanted(function: str) -> str:
    either = f"a function {function}(view), or " if function else ""
    return f"{either}a class with choose() and learn(feedback)"


def _find_agent(module: types.ModuleType, function: str, label: str) -> Any:
    """The module's function for this game or, without one, the one agent class that it defines."""
    if hasattr(module, function):
        return getattr(module, function)
    classes = [
        each
        for each in dict.fromkeys(filter(inspect.isclass, vars(module).values()))
        if each.__module__ == module.__name__ and not issubclass(each, Record)
        if issubclass(each, MetaStrategy) or _chooses(each)
    ]
    classes = [each for each in classes if not any(each in other.__bases__ for other in classes)]
    if len(classes) > 1:
        names = ", ".join(each.__name__ for each in classes)
        raise ImportError(f"{label} has several agents ({names}); name one, as in {label}:Class")
    if not classes:
        raise ImportError(f"{label} must define {_wanted(function)}")
    return classes[0]
