"""The places in a loaded agent where a value can outlast a match."""

import contextlib
import copy
import functools
import inspect
import operator
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...agents.plugins import pickling
from ...agents.plugins.guests import Driver, Guest


class Variable(NamedTuple):
    name: str
    """As its file would write it from outside, as in `Class.counts`."""
    file: str
    get: Callable[[], Any]
    set: Callable[[Any], None]

    def fingerprint(self) -> str:
        try:
            return pickling.digest(self.get())
        except Exception:
            return ""

    def restore(self, value: Any, copies: dict[int, Any]) -> None:
        """Give it a copy of a value. Variables that shared one still do, by way of `copies`."""
        with contextlib.suppress(Exception):
            self.set(copy.deepcopy(value, copies))


def code_of(agent: Any) -> Any:
    """The user's own function or class, from the meta-strategy that plays it."""
    code = agent.code if isinstance(agent, Guest) else type(agent)
    while isinstance(code, functools.partial):
        code = code.keywords["function"] if code.func is Driver else code.func
    return code


def variables(code: Any) -> list[Variable]:
    """Globals, attributes, default arguments and closures, throughout the agent's own code."""
    return list(_Walk(code).visit(code, ""))


class _Walk:
    def __init__(self, code: Any) -> None:
        self._package = str(code.__module__).partition(".")[0]
        self._seen: set[int] = set()

    def _is_new(self, value: Any, module: object) -> bool:
        new = str(module).partition(".")[0] == self._package and id(value) not in self._seen
        self._seen.add(id(value))
        return new

    def visit(self, value: Any, file: str) -> Iterator[Variable]:
        if isinstance(value, types.MethodType | staticmethod | classmethod):
            yield from self.visit(value.__func__, file)
        elif isinstance(value, types.ModuleType):
            yield from self._globals(vars(value), getattr(value, "__file__", None) or "")
        elif not self._is_new(value, getattr(value, "__module__", None)):
            return
        elif isinstance(value, types.FunctionType):
            yield from self._function(value)
        elif isinstance(value, type):
            methods = filter(inspect.isfunction, vars(value).values())
            file = next((each.__code__.co_filename for each in methods), file)
            yield from self._attributes(value, value.__name__, file)
            for base in value.__bases__:
                yield from self.visit(base, file)
        elif hasattr(value, "cache_info"):
            yield Variable(value.__name__, file, value.cache_info, lambda _: value.cache_clear())
            yield from self.visit(value.__wrapped__, file)
        else:
            yield from self.visit(type(value), file)

    def _function(self, function: types.FunctionType) -> Iterator[Variable]:
        code, name = function.__code__, function.__name__
        file = code.co_filename
        yield from self._globals(function.__globals__, file)
        yield from self._attributes(function, name, file)
        for key in function.__kwdefaults__ or ():
            yield from self._item(function.__kwdefaults__, key, f"{name}.{key}", file)
        for back in range(1, len(function.__defaults__ or ()) + 1):
            key = code.co_varnames[code.co_argcount - back]
            yield _default(function, -back, f"{name}.{key}")
        for key, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # A cell may be empty.
                yield from self._attribute(cell, "cell_contents", key, file)

    def _globals(self, names: dict[str, Any], file: str) -> Iterator[Variable]:
        if self._is_new(names, names.get("__name__")):
            for key in [key for key in names if not key.startswith("__")]:
                yield from self._item(names, key, key, file)

    def _attributes(self, owner: Any, name: str, file: str) -> Iterator[Variable]:
        for key, value in list(vars(owner).items()):
            if key.startswith("__"):
                yield from self.visit(value, file)
            else:
                yield from self._attribute(owner, key, f"{name}.{key}", file)

    def _attribute(self, owner: Any, key: str, name: str, file: str) -> Iterator[Variable]:
        get = functools.partial(getattr, owner, key, None)
        return self._hold(Variable(name, file, get, functools.partial(setattr, owner, key)))

    def _item(self, owner: Any, key: str, name: str, file: str) -> Iterator[Variable]:
        put = functools.partial(operator.setitem, owner, key)
        return self._hold(Variable(name, file, functools.partial(owner.get, key), put))

    def _hold(self, variable: Variable) -> Iterator[Variable]:
        value = variable.get()
        if not (inspect.isroutine(value) or isinstance(value, type | types.ModuleType)):
            yield variable
        yield from self.visit(value, variable.file)


def _default(function: Any, index: int, name: str) -> Variable:
    def put(value: Any) -> None:
        defaults = list(function.__defaults__)
        defaults[index] = value
        function.__defaults__ = tuple(defaults)

    return Variable(name, function.__code__.co_filename, lambda: function.__defaults__[index], put)
