"""An entrant whose code is the user's."""

import contextlib
import functools
import inspect
import types
from typing import Any

from ...scenarios import DollarAuction, Scenario
from ...scenarios.compiled import Record
from ..base import Chooser, MetaStrategy, Seat
from ..faults import fault_from
from . import pickling
from .guests import BiddingFunction, ChoosingClass, Driver
from .sources import Source

_COMMON = {"name", "spite", "arms"}


class Plugin(Chooser):
    """Stands for the user's agent until a match begins. None of its code runs before that."""

    source: Source
    settings: dict[str, Any]

    @property
    def is_built_in(self) -> bool:
        return False

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        return {"agent": described.pop("source"), **described.pop("settings")} | {
            key: described[key] for key in sorted(_COMMON)
        }

    def identity(self, game: Scenario) -> list[Any]:
        return [*super().identity(game), self.source.digest(), pickling.digest(self.settings)]

    def learners(self, seat: Seat) -> Record:
        raise TypeError("a plug-in plays through the meta-strategy that `resolve` returns")

    def resolve(self, game: Scenario, undo: contextlib.ExitStack) -> MetaStrategy:
        common = {key: getattr(self, key) for key in _COMMON & self.model_fields_set}
        try:
            agent = undo.enter_context(self.source.load())
            if isinstance(agent, types.ModuleType):
                agent = _find_agent(agent, game.function, self.source.name)
            if isinstance(agent, MetaStrategy):
                return agent
            if inspect.isclass(agent) and issubclass(agent, MetaStrategy):
                return agent(**common, **self.settings)
            if not (_chooses(agent) if inspect.isclass(agent) else callable(agent)):
                raise TypeError(f"{self.source.name} is not {_wanted(game.function)}")
            code = functools.partial(agent, **self.settings) if self.settings else agent
            if inspect.isclass(agent):
                return ChoosingClass(**common, code=code)
            if isinstance(game, DollarAuction):
                return BiddingFunction(**common, code=code)
            return ChoosingClass(**common, code=functools.partial(Driver, function=code))
        except (Exception, SystemExit) as error:
            raise fault_from(self.name, error, loading=True) from error


def _chooses(candidate: type) -> bool:
    return all(callable(getattr(candidate, method, None)) for method in ("choose", "learn"))


def _wanted(function: str) -> str:
    return f"a function {function}(view), or a class with choose() and learn(feedback)"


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
