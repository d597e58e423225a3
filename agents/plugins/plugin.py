"""An entrant whose code is the user's."""

import contextlib
import copy
import functools
import inspect
import types
from typing import Any, ClassVar

from ...scenarios import InputError, Scenario
from ...scenarios.compiled import Record
from ...scenarios.compiled.heartbeat import HEARTBEAT
from ..base import Chooser, MetaStrategy, label
from ..faults import fault_from
from ..generators import seed_globals
from ..player import SCOPES
from ..seat import Seat
from . import pickling
from .driving import DrivingFunction
from .imports import Scope
from .python_agents import BiddingFunction, ChoosingClass, Driver
from .sources import FileSource, Source

COMMON = ("name", "spite", "arms")
"""The settings that are Outbid's, and that a compiled plug-in is given too."""

RESERVED = (*COMMON, "isolated")
"""All the settings that are Outbid's. Any other is the agent's own."""

_compiled: dict[tuple[object, ...], tuple[Any, Scope]] = {}
"""Compiled agents stay loaded, because to run their files again would compile them again."""


class Plugin(Chooser):
    """Stands for the user's agent until a match begins. None of its code runs before that."""

    setup_timeout: ClassVar[int] = 10

    source: Source
    settings: dict[str, Any]
    isolated: bool = False
    """Whether it plays each match of a tournament in a fresh process of its own."""
    lenient: bool = False

    @property
    def is_built_in(self) -> bool:
        return False

    def describe(self) -> dict[str, Any]:
        described = self.model_dump(mode="json", exclude={"source"}, fallback=label)
        own = sorted(self.model_fields_set.intersection(RESERVED))
        return {"agent": self.source.name, **described["settings"]} | {
            key: described[key] for key in own
        }

    def identity(self, game: Scenario) -> list[Any]:
        return [*super().identity(game), pickling.digest(self.settings), self.lenient]

    def learners(self, seat: Seat) -> Record:
        raise TypeError("a plug-in plays through the meta-strategy that `resolve` returns")

    def resolve(
        self, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        refuse_isolated(self)
        with HEARTBEAT.running(seat, self.setup_timeout):
            return self.load(game, seed, undo)

    def load(self, game: Scenario, seed: int, undo: contextlib.ExitStack) -> MetaStrategy:
        """Run the user's code in this process, afresh."""
        common = {key: getattr(self, key) for key in self.model_fields_set.intersection(COMMON)}
        try:
            agent, scope, name = self._find(game, seed)
            settings = copy.deepcopy(self.settings)  # It may change them.
            if _is_compiled(agent):
                with scope.alone():
                    agent = _with_settings(agent, common | settings)
                    game.arm_set(agent.arm_choice(game))
                    game.check_spite(agent.spite)
                return agent.model_copy(update={"name": self.name})  # type: ignore[no-any-return]
            if not (
                _chooses(agent) if inspect.isclass(agent) else game.function and callable(agent)
            ):
                raise TypeError(f"{self.source.name} is not {_wanted(game)}")
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not HEARTBEAT.folder:
                raise
            raise fault_from(self.name, error, loading=True) from error
        common["lenient"] = self.lenient
        if HEARTBEAT.folder:
            undo.enter_context(scope.beside_others())
        elif self.source.imports_late:  # The caller's own code runs between its moves.
            common["scope"] = scope
        code = functools.partial(agent, **settings) if settings else agent
        if inspect.isclass(agent):
            return ChoosingClass(**common, code=code)
        if name and name == game.fleet_function:
            return DrivingFunction(**common, code=code)
        if game.function == "bid":
            return BiddingFunction(**common, code=code)
        return ChoosingClass(**common, code=functools.partial(Driver, function=code))

    def _find(self, game: Scenario, seed: int) -> tuple[Any, Scope, str]:
        """The agent, its scope, and the name that its author gave it."""
        source = self.source
        key = (source.path, source.digest, game.function) if isinstance(source, FileSource) else ()
        if key in _compiled:
            return *_compiled[key], ""
        seed_globals(seed)
        with (scope := source.scope()).alone():
            agent = source.load(scope)
        name = name_of(agent, source)
        if isinstance(agent, types.ModuleType):
            name = next((each for each in _functions(game) if hasattr(agent, each)), "")
            agent = getattr(agent, name) if name else _find_class(agent, game, source.name)
        if _is_compiled(agent):
            SCOPES[agent if inspect.isclass(agent) else type(agent)] = scope.alone
            if key:
                _compiled[key] = agent, scope
        return agent, scope, name


def refuse_isolated(agent: MetaStrategy) -> None:
    """Only a supervised process can keep an entrant apart, so elsewhere it must not run."""
    if isinstance(agent, Plugin) and agent.isolated:
        raise InputError(
            f"{agent.name} is isolated, but here its code would run in your own process: "
            "if you trust it, enter it without `isolated`"
        )


def name_of(agent: Any, source: Source) -> str:
    """What a function is called where it was found."""
    while isinstance(agent, functools.partial):
        agent = agent.func
    _, colon, attribute = source.name.rpartition(":")
    return attribute.rpartition(".")[2] if colon else getattr(agent, "__name__", "")


def _is_compiled(agent: Any) -> bool:
    return issubclass(agent if inspect.isclass(agent) else type(agent), MetaStrategy)


def _with_settings(agent: Any, settings: dict[str, Any]) -> Any:
    """A meta-strategy from its class. One that the user built is built again if they differ."""
    if inspect.isclass(agent):
        return agent(**settings)
    own = dict(agent)
    if all(key == "name" or (key in own and own[key] == settings[key]) for key in settings):
        return agent
    return type(agent)(**own | settings)


def _chooses(candidate: type) -> bool:
    return all(callable(getattr(candidate, method, None)) for method in ("choose", "learn"))


def _functions(game: Scenario) -> list[str]:
    return [name for name in (game.function, game.fleet_function) if name]


def _wanted(game: Scenario) -> str:
    functions = " or ".join(f"{name}(view)" for name in _functions(game))
    either = f"a function {functions}, or " if functions else ""
    return f"{either}a class with choose() and learn(feedback)"


def _find_class(module: types.ModuleType, game: Scenario, label: str) -> Any:
    """The one agent class that a module defines."""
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
        raise ImportError(f"{label} must define {_wanted(game)}")
    return classes[0]
