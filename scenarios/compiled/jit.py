"""The compiling decorators, and the cache that makes a second run compile nothing.

numba's own cache misses edits to the functions that a kernel calls in other files. This one is
keyed on the whole of Outbid's source, and keeps each entry in a file of
its own, so that workers which start cold together cannot mix up each other's entries.
"""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba.extending
from numba.core import caching, compiler, errors, registry, serialize
from numba.core.runtime import rtsys

from ...core.cache import cache_folder, load, save

Function = TypeVar("Function", bound=Callable[..., Any])

CompileError = errors.NumbaError

DEBUGGING = bool(numba.config.DISABLE_JIT)
"""With NUMBA_DISABLE_JIT=1, users' agents run as plain Python. The engine can only be compiled."""
numba.config.DISABLE_JIT = 0

_LAYERS = ("scenarios", "agents", "tournament", "leaderboards")

# Kernels allocate nothing, so they need no reference counts, which cost more than a whole round.
OPTIONS = {"error_model": "numpy", "_nrt": False}
_HELPER = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _Helper(registry.CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Its compiled code has no way in from Python, and numba would jump there all the same."""
        return self.py_func(*arguments, **keywords)


def inline(function: Function) -> Function:
    """Compile a helper into each of its compiled callers.

    Python runs it as it is written, on numbers or on whole arrays, unless it uses SIMD.
    """
    return _helper(function, inlined=True)


def outline(function: Function) -> Function:
    """Compile a long helper apart, so that a loop which seldom calls it does not prepare for it."""
    return _helper(function, inlined=False)


def _helper(function: Function, inlined: bool) -> Function:
    # A user's slip must be that agent's fault, and not a crash or another's wrong result.
    checked = not function.__module__.startswith("outbid.")
    helper = numba.njit(**_HELPER, forceinline=inlined, boundscheck=checked)(function)
    helper.__class__ = _Helper
    return cast(Function, helper)


def is_inline(function: object) -> bool:
    return bool(numba.extending.is_jitted(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL. Outbid's own are cached."""
    dispatcher = numba.njit(**OPTIONS, nogil=True, no_cfunc_wrapper=True)(function)
    if function.__module__.startswith("outbid."):  # Another's code may change with ours unchanged.
        dispatcher._cache = SourceCache(f"{function.__module__}.{function.__qualname__}")
    return cast(Function, dispatcher)


def is_compiled() -> bool:
    """Whether an earlier run left compiled code for this version."""
    return compiled_folder().is_dir()


@functools.cache
def compiled_folder() -> Path:
    """Where the compiled code of this version of the source is kept."""
    layers = Path(__file__).resolve().parents[2]
    digest = hashlib.sha256(f"{sys.version} {numba.__version__}".encode())
    package = Path(str(sys.modules["outbid"].__file__)).parent
    folders = [*(layers / name for name in _LAYERS), package]
    for text in sorted({file.read_bytes() for folder in folders for file in folder.rglob("*.py")}):
        digest.update(text)
    return cache_folder() / digest.hexdigest()[:16]


class SourceCache(caching.NullCache):  # type: ignore[misc]
    """One function's compiled code. Where the folder can't be written, each run compiles."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        return compiled_folder() / f"{self._name}-{key[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not (stored := load(self._path(signature, context.codegen()))):
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        save(self._path(signature, result.codegen), serialize.dumps(result._reduce()))
