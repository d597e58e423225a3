"""Sending the user's own functions and classes to workers, and telling when they have changed."""

import contextlib
import dis
import enum
import functools
import hashlib
import io
import pickle
import random
import sys
import types
from pathlib import Path
from typing import Any

import cloudpickle
import numba.extending
import numpy as np

from .installed import is_installed

_CACHED = type(functools.cache(int))
_WRITTEN = 1 << 9  # The flag of a class that is not built into the interpreter.
_INCIDENTAL = ("__dict__", "__weakref__", "_abc_impl", "__firstlineno__", "__slotnames__")
_DERIVED = ("__pydantic_", "__signature__")


def _is_local(module: types.ModuleType | None) -> bool:
    """Whether a module is the user's own, rather than Python's, Outbid's or an installed one."""
    file = getattr(module, "__file__", None)
    return bool(file and file.endswith(".py") and not is_installed(file))


def _is_outbid(module: types.ModuleType) -> bool:
    return module.__name__.partition(".")[0] == "outbid"


def _home(value: Any) -> types.ModuleType | None:
    if isinstance(value, types.ModuleType):
        return value
    if isinstance(value, types.FunctionType | type | _CACHED):
        return sys.modules.get(value.__module__)
    return None


def _global_generator(index: int) -> Any:
    """The object behind the functions of `random`, or of `numpy.random`."""
    return (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])[index]


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles local code by value, so that a worker needs none of the user's files."""

    def __init__(self, file: io.BytesIO, undo: contextlib.ExitStack) -> None:
        super().__init__(file)
        self.undo = undo
        self.imported: set[str] = set()
        """The modules that the pickled code imports when it runs."""

    def reducer_override(self, value: Any) -> Any:
        # After `from random import choice`, a copy of the generator would escape the match's seed.
        if isinstance(value, random.Random | np.random.RandomState):
            index = int(isinstance(value, np.random.RandomState))
            if value is _global_generator(index):
                return _global_generator, (index,)
        if isinstance(value, types.CodeType):
            self.imported |= _imported_by(value)
        module = _home(value)
        if isinstance(value, _CACHED) and (value.__module__ == "__main__" or _is_local(module)):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if (
            module is not None
            and _is_local(module)
            and module.__name__ in sys.modules
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(module)
            self.undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return super().reducer_override(value)


class _Describer(_Pickler):
    """Writes what code does, leaving out what differs from one process or place to the next."""

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, types.CodeType):
            names = [*value.co_names, *value.co_varnames, *value.co_freevars]
            return [value.co_code, value.co_exceptiontable, *value.co_consts, *names]
        # Equal strings are pickled differently according to whether they are one object.
        return value.encode(errors="replace") if isinstance(value, str) else None

    def reducer_override(self, value: Any) -> Any:
        # numba gives each of its functions and types a number that differs between processes.
        if numba.extending.is_jitted(value):
            return str, ("compiled",), (value.py_func,)
        tensor: Any = getattr(sys.modules.get("torch"), "Tensor", ())
        if isinstance(value, tensor):
            dense = value.detach().to_dense().cpu()  # Its own pickle holds an address in memory.
            return str, (str(value.dtype),), (dense.double().numpy(),)
        if isinstance(value, numba.types.Type):
            return str, (type(value).__name__,), (vars(value) | {"_code": None},)
        if isinstance(value, types.ModuleType) and _is_local(value):
            names = sorted(name for name in vars(value) if not name.startswith("__"))
            return str, (value.__name__,), [(name, vars(value)[name]) for name in names]
        reduced = super().reducer_override(value)
        module = _home(value)
        if reduced is not NotImplemented and isinstance(value, type) and value.__flags__ & _WRITTEN:
            return str, (value.__qualname__,), (value.__bases__, _members(value))
        if reduced is not NotImplemented and isinstance(value, types.FunctionType):
            attributes, slots = reduced[2]
            parts = ("__defaults__", "__kwdefaults__", "__closure__", "__globals__")
            return str, (value.__qualname__,), (value.__code__, attributes, *map(slots.get, parts))
        by_name = reduced is NotImplemented and module is not None and value is not str
        if by_name and (version := _version(module)):
            return str, (f"{getattr(value, '__qualname__', '')} {version}",)
        return reduced


def _members(kind: type) -> dict[str, Any]:
    """What a class's author wrote, without what a library has made of it."""
    members = {
        name: each
        for name, each in vars(kind).items()
        if name not in _INCIDENTAL and not name.startswith(_DERIVED)
    }
    if issubclass(kind, enum.Enum):
        own = {name: each for name, each in members.items() if name not in vars(enum.Enum("", []))}
        return own | {name: each.value for name, each in kind.__members__.items()}
    fields = vars(kind).get("__pydantic_fields__", {})
    return members | {name: (each.default, each.default_factory) for name, each in fields.items()}


def _version(module: Any) -> str:
    """The hash of an installed module's file. Outbid's own source is hashed apart."""
    file = getattr(module, "__file__", None)
    return _file_digest(file) if file and not _is_outbid(module) else ""


@functools.cache
def _file_digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _imported_by(code: types.CodeType) -> set[str]:
    if dis.opmap["IMPORT_NAME"] not in code.co_code[::2]:
        return set()
    steps = dis.get_instructions(code)
    return {step.argval.partition(".")[0] for step in steps if step.opname == "IMPORT_NAME"}


def _dump(value: Any, kind: type[_Pickler]) -> tuple[bytes, set[str]]:
    file = io.BytesIO()
    with contextlib.ExitStack() as undo:
        (pickler := kind(file, undo)).dump(value)
    return file.getvalue(), pickler.imported


def dumps(value: Any) -> bytes:
    return _dump(value, _Pickler)[0]


def snapshot(agent: Any) -> tuple[str, bytes]:
    """The digest and the pickle of an agent, paired with the user's modules that it will import.

    Those go as they are in memory, which is how the agent would find them in this process.
    """
    modules: dict[str, types.ModuleType] = {}
    pickled, imported = _dump((agent, modules), _Pickler)
    tried = {"__main__"}
    while names := imported - tried:
        tried.add(top := min(names))
        loaded = [(n, m) for n, m in sorted(sys.modules.items()) if n.partition(".")[0] == top]
        if own := {name: module for name, module in loaded if _is_local(module)}:
            # The worker imports from its file a module that can't be pickled.
            with contextlib.suppress(TypeError, pickle.PicklingError):
                pickled, imported = _dump((agent, modules | own), _Pickler)
                modules |= own
    return digest((agent, modules)), pickled


def digest(value: Any) -> str:
    """A hash of an object, its code and all that the code refers to."""
    return hashlib.sha256(_dump(value, _Describer)[0]).hexdigest()
