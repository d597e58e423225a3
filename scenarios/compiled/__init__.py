"""All that touches numba's internals. The rest of the package is plain Python with decorators."""

from .hooks import call, call_from_python, call_python, drop_gil, hook_address, take_gil
from .jit import DEBUGGING, CompileError, inline, is_compiled, is_inline, kernel, outline
from .lowering import choose_for, learn_for
from .members import Members, PerArm
from .records import (
    Bits2,
    Flags,
    Floats,
    Floats2,
    Floats3,
    Ints,
    Ints2,
    Longs,
    Longs2,
    Record,
    Shorts,
    Shorts2,
    Shorts3,
    Shorts4,
)
from .streams import Stream

__all__ = [
    "DEBUGGING",
    "Bits2",
    "CompileError",
    "Flags",
    "Floats",
    "Floats2",
    "Floats3",
    "Ints",
    "Ints2",
    "Longs",
    "Longs2",
    "Members",
    "PerArm",
    "Record",
    "Shorts",
    "Shorts2",
    "Shorts3",
    "Shorts4",
    "Stream",
    "call",
    "call_from_python",
    "call_python",
    "choose_for",
    "drop_gil",
    "hook_address",
    "inline",
    "is_compiled",
    "is_inline",
    "kernel",
    "learn_for",
    "outline",
    "take_gil",
]
