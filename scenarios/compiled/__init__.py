"""All that touches numba's internals. The rest of the package is plain Python with decorators."""

from .hooks import call, call_from_python, call_python, drop_gil, hook_address, take_gil
from .jit import inline, is_compiled, kernel, outline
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
    "Bits2",
    "Flags",
    "Floats",
    "Floats2",
    "Floats3",
    "Ints",
    "Ints2",
    "Longs",
    "Longs2",
    "Record",
    "Shorts",
    "Shorts2",
    "Shorts3",
    "Shorts4",
    "Stream",
    "call",
    "call_from_python",
    "call_python",
    "drop_gil",
    "hook_address",
    "inline",
    "is_compiled",
    "kernel",
    "outline",
    "take_gil",
]
