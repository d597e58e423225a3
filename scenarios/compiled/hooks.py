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
from numba.core import cgutils
from numba.core.ccallback import CFunc

from .jit import OPTIONS, SourceCache
from .records import Record
from .simd import WORD

_HOOK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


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

    def call_python(function: int, first: int, second: int, third: int) -> int:
        """In compiled code: call the Python function with this `id`. It gives 0 if that raises."""

    def take_gil() -> int:
        """In a kernel: hold the GIL, which makes each call of Python cheap. Returns a token."""

    def drop_gil(token: int) -> None:
        """Undo `take_gil`."""

else:

    @extending.intrinsic
    def call(typing: Any, address: Any, first: Any, second: Any, third: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
            hook = builder.inttoptr(words[0], ir.FunctionType(WORD, [WORD] * 3).as_pointer())
            return builder.call(hook, words[1:])

        return types.int64(*[types.int64] * 4), generate

    @extending.intrinsic
    def call_python(typing: Any, function: Any, first: Any, second: Any, third: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
            python, answer = (
                context.get_python_api(builder),
                cgutils.alloca_once_value(builder, WORD(0)),
            )
            gil = python.gil_ensure()
            arguments = [python.long_from_longlong(word) for word in words[1:]]
            result = python.call_function_objargs(
                builder.inttoptr(words[0], python.pyobj), arguments
            )
            with builder.if_else(cgutils.is_null(builder, result), likely=False) as (
                raised,
                returned,
            ):
                with raised:
                    python.err_clear()
                with returned:
                    builder.store(python.long_as_longlong(result), answer)
            for each in (result, *arguments):
                python.decref(each)
            python.gil_release(gil)
            return builder.load(answer)

        return types.int64(*[types.int64] * 4), generate

    @extending.intrinsic
    def take_gil(typing: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
            return builder.zext(builder.load(context.get_python_api(builder).gil_ensure()), WORD)

        return types.int64(), generate

    @extending.intrinsic
    def drop_gil(typing: Any, token: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
            python = context.get_python_api(builder)
            state = builder.trunc(words[0], python.gil_state)
            python.gil_release(cgutils.alloca_once_value(builder, state))

        return types.none(types.int64), generate
