"""Hooks: how one compiled loop calls any agent, compiled or in Python, by its address.

Every hook takes three 64-bit words and returns one. It returns 0 only if it failed, because that
is what numba gives back when compiled code raises.
"""

import ctypes
import functools
from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import extending, types
from numba.core.ccallback import CFunc

from .jit import OPTIONS, SourceCache
from .records import WORD, Record

_HOOK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Callback:
    """A Python function as a hook. Its address is valid while this object lives."""

    def __init__(self, function: Callable[[int, int, int], int]) -> None:
        self._function = _HOOK(function)
        self.address = ctypes.c_void_p.from_buffer(self._function).value or 0


def call_from_python(address: int) -> Callable[[int, int, int], int]:
    """The hook at an address, as a Python function."""
    return _HOOK(address)


def hook_address(function: Callable[..., int], *kinds: type) -> int:
    """Compile `function` for three arguments, each a Record class or `int`, the first a Record."""
    return int(_compile(function, kinds).address)


@functools.cache
def _compile(function: FunctionType, kinds: tuple[type, ...]) -> CFunc:
    arguments = [kind._numba_type_ if issubclass(kind, Record) else types.int64 for kind in kinds]
    name = f"{function.__name__}.{arguments[0]}"
    # Code from different runs is linked by name, so each copy needs a name of its own.
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = name
    hook = CFunc(copy, (arguments, types.int64), locals={}, options=dict(OPTIONS))
    if kinds[0].__module__.startswith("outbid."):
        hook._cache = SourceCache(name)
    hook.compile()
    return hook


if TYPE_CHECKING:

    def call(address: int, first: int, second: int, third: int) -> int:
        """In compiled code: call the hook at an address."""

else:

    @extending.intrinsic
    def call(typing: Any, address: Any, first: Any, second: Any, third: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
            hook = builder.inttoptr(words[0], ir.FunctionType(WORD, [WORD] * 3).as_pointer())
            return builder.call(hook, words[1:])

        return types.int64(*[types.int64] * 4), generate
