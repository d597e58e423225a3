"""Sending the user's own functions and classes to workers, and telling when they have changed."""

import contextlib
import functools
import hashlib
import io
import sys
import sysconfig
import types
from pathlib import Path
from typing import Any

import cloudpickle


def _is_local(module: types.ModuleType | None) -> bool:
    """Whether a module is the user's own, rather than Python's, Outbid's or an installed one."""
    file = getattr(module, "__file__", None)
    if module is None or not file or not file.endswith(".py"):
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    standard = Path(file).is_relative_to(sysconfig.get_path("stdlib"))
    return not (installed or standard or module.__name__.partition(".")[0] == "outbid")


def _home(value: Any) -> types.ModuleType | None:
    if isinstance(value, types.ModuleType):
        return value
    if isinstance(value, types.FunctionType | type):
        return sys.modules.get(value.__module__)
    return None


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles local code by value, so that a worker needs none of the user's files."""

    def __init__(self, file: io.BytesIO, undo: contextlib.ExitStack) -> None:
        super().__init__(file)
        self.undo = undo

    def reducer_override(self, value: Any) -> Any:
        module = _home(value)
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
        if isinstance(value, set | frozenset) and all(isinstance(each, str) for each in value):
            return sorted(value)
        if isinstance(value, types.CodeType):
            return [value.co_code, *value.co_consts, *value.co_names, *value.co_varnames]
        # Equal strings are pickled differently according to whether they are one object.
        return value.encode(errors="replace") if isinstance(value, str) else None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        module = _home(value)
        if reduced is not NotImplemented and isinstance(value, type):
            skipped = ("__dict__", "__weakref__", "_abc_impl", "__firstlineno__", "__slotnames__")
            members = {name: each for name, each in vars(value).items() if name not in skipped}
            return str, (value.__qualname__,), (value.__bases__, members)
        by_name = reduced is NotImplemented and module is not None and value is not str
        if by_name and (version := _version(module)):
            return str, (f"{getattr(value, '__qualname__', '')} {version}",)
        return reduced


def _version(module: Any) -> str:
    """The hash of an installed module's file. Outbid's own behaviour has a version of its own."""
    file = getattr(module, "__file__", None)
    return file_digest(file) if file and not module.__name__.startswith("outbid") else ""


@functools.cache
def file_digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _dump(value: Any, pickler: type[_Pickler]) -> bytes:
    file = io.BytesIO()
    with contextlib.ExitStack() as undo:
        pickler(file, undo).dump(value)
    return file.getvalue()


def dumps(value: Any) -> bytes:
    return _dump(value, _Pickler)


def digest(value: Any) -> str:
    """A hash of an object, its code and all that the code refers to."""
    return hashlib.sha256(_dump(value, _Describer)).hexdigest()
