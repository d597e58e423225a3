"""Eight floats at a time.

LLVM does not vectorise loops as short as a learner's few dozen arms, so these operations spell the
vectors out. They compile on any processor, and add in one fixed order, so results don't depend on
the width of its registers. Arrays that are read this way are padded with zeros to whole blocks.
Lanes have +, -, * and /, with each other and with floats.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates

from .records import Floats, data_address

LANES = 8
WORD = ir.IntType(64)

ROUNDER = 1.5 * 2**52
"""Adding this to a float rounds it to a whole number."""

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


def padded(length: Any) -> Any:
    """A length, or an array of lengths, rounded up to whole blocks."""
    return -(-length // LANES) * LANES


def zeros(*shape: int) -> Floats:
    """Zeros whose last axis is padded, starting on a cache line so no block straddles two."""
    shape = (*shape[:-1], padded(shape[-1]))
    size = math.prod(shape)
    spare = np.zeros(size + LANES)
    skip = -data_address(spare) // 8 % LANES
    return spare[skip : skip + size].reshape(shape)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")


@extending.register_model(_LanesType)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], extending.intrinsic(definition))


def _shuffle(builder: Any, lanes: Any, order: list[int]) -> Any:
    """The lanes in this order, and 0 where it says LANES."""
    return builder.shuffle_vector(lanes, _VECTOR(None), ir.VectorType(_INDEX, LANES)(order))


@imputils.lower_cast(types.Float, _LanesType)  # type: ignore[untyped-decorator]
def _spread(context: Any, builder: Any, source: Any, target: Any, number: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_VECTOR(None), number, _INDEX(0)), [0] * LANES)


def _both(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    pairs = zip(values[-2:], signature.args[-2:], strict=True)
    return [context.cast(builder, value, kind, _LANES) for value, kind in pairs]


def _define_operator(instruction: str, *operations: Any) -> None:
    pairs = [(_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_both(context, builder, signature, values))

    for operation in operations:
        cases = [_LANES(*pair) for pair in pairs]
        templates.infer_global(operation)(
            type("Operator", (templates.ConcreteTemplate,), {"cases": cases})
        )
        for pair in pairs:
            imputils.lower_builtin(operation, *pair)(generate)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


def _element(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@_intrinsic
def spread(typing: Any, number: Any) -> Any:
    """spread(number): the number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], types.float64, _LANES)

    return _LANES(types.float64), generate


@_intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """load(array, at): array[at : at + 8]."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _element(context, builder, array, *values)
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=8)

    return _LANES(array, types.int64), generate


@_intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """store(array, at, lanes): array[at : at + 8] = lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _element(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(first, _VECTOR.as_pointer()), align=8)

    return types.none(array, types.int64, _LANES), generate


@_intrinsic
def where(typing: Any, bits: Any, at: Any, chosen: Any, other: Any) -> Any:
    """where(bits, at, chosen, other): `chosen` in the lanes whose bits, from `at` on, are set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = context.make_array(bits)(context, builder, values[0]).data
        octets = builder.bitcast(words, ir.IntType(8).as_pointer())
        octet = builder.load(builder.gep(octets, [builder.lshr(values[1], values[1].type(3))]))
        mask = builder.bitcast(octet, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(mask, *_both(context, builder, signature, values))

    return _LANES(bits, types.int64, chosen, other), generate


def _pick(builder: Any, comparison: str, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, first, second), first, second)


def _define_choice(comparison: str) -> Callable[..., Any]:
    def choice(typing: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _pick(builder, comparison, *_both(context, builder, signature, values))

        return _LANES(first, second), generate

    return _intrinsic(choice)


larger, smaller = _define_choice(">"), _define_choice("<")
"""larger(first, second), and smaller: lane by lane; `second` where either is not a number."""


@_intrinsic
def where_less(typing: Any, first: Any, second: Any, chosen: Any, other: Any) -> Any:
    """where_less(first, second, chosen, other): `chosen` in the lanes where first < second."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_less = builder.fcmp_ordered("<", *values[:2])
        return builder.select(is_less, *_both(context, builder, signature, values))

    return _LANES(_LANES, _LANES, chosen, other), generate


@_intrinsic
def head(typing: Any, count: Any, chosen: Any, other: Any) -> Any:
    """head(count, chosen, other): `chosen` in the first `count` lanes, and `other` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        limit = _spread(context, builder, None, None, builder.sitofp(values[0], _VECTOR.element))
        mask = builder.fcmp_ordered("<", _VECTOR([float(i) for i in range(LANES)]), limit)
        return builder.select(mask, *_both(context, builder, signature, values))

    return _LANES(types.int64, chosen, other), generate


@_intrinsic
def count_up_to(typing: Any, lanes: Any, limit: Any) -> Any:
    """count_up_to(lanes, limit): how many lanes are at most the limit."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.fcmp_ordered("<=", *_both(context, builder, signature, values))
        return builder.ctpop(builder.zext(builder.bitcast(mask, ir.IntType(LANES)), WORD))

    return types.int64(_LANES, types.float64), generate


@_intrinsic
def power_of_two(typing: Any, shifted: Any) -> Any:
    """power_of_two(n + ROUNDER): 2 to the n, for whole n, which that sum holds in its last bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(WORD, LANES)
        exponents = builder.add(builder.bitcast(values[0], words), words([1023] * LANES))
        return builder.bitcast(builder.shl(exponents, words([52] * LANES)), _VECTOR)

    return _LANES(_LANES), generate


@_intrinsic
def add_up(typing: Any, lanes: Any) -> Any:
    """add_up(lanes): the sum of the eight."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _fold(builder, values[0], builder.fadd)

    return types.float64(_LANES), generate


@_intrinsic
def least_of(typing: Any, lanes: Any) -> Any:
    """least_of(lanes): the least of the eight."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _fold(builder, values[0], functools.partial(_pick, builder, "<"))

    return types.float64(_LANES), generate


def _fold(builder: Any, lanes: Any, join: Callable[[Any, Any], Any]) -> Any:
    for step in (4, 2, 1):
        lanes = join(lanes, _shuffle(builder, lanes, [i ^ step for i in range(LANES)]))
    return builder.extract_element(lanes, _INDEX(0))


@_intrinsic
def last_of(typing: Any, lanes: Any) -> Any:
    """last_of(lanes): the last lane's number, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shuffle(builder, values[0], [LANES - 1] * LANES)

    return _LANES(_LANES), generate


@_intrinsic
def running_sums(typing: Any, lanes: Any) -> Any:
    """running_sums(lanes): in each lane, the sum of those up to it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        for step in (1, 2, 4):
            order = [i // step * step - 1 if i & step else LANES for i in range(LANES)]
            sums = builder.fadd(sums, _shuffle(builder, sums, order))
        return sums

    return _LANES(_LANES), generate
