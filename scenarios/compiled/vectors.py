"""What learners do with a vector over their arms. A set of arms is a row of bits.

These work on whole SIMD blocks, so a vector's memory must be padded with zeros, as PerArm's is.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .jit import inline
from .records import Bits2, Floats
from .simd import (
    LANES,
    ROUNDER,
    add_up,
    count_up_to,
    head,
    larger,
    last_of,
    least_of,
    load,
    power_of_two,
    running_sums,
    smaller,
    spread,
    store,
    where,
)

Bits = NDArray[np.uint64]

_TAYLOR = np.array([1 / math.factorial(term) for term in range(12)])


def bit_rows(members: NDArray[np.bool_]) -> Bits2:
    """Each row of a boolean matrix as a set."""
    octets = np.packbits(members, axis=1, bitorder="little")
    rows = np.zeros((len(members), -(-members.shape[1] // 64) * 8), np.uint8)
    rows[:, : octets.shape[1]] = octets
    return rows.view(np.uint64)


@inline
def has(arms: Bits, arm: int) -> bool:
    """Whether an arm is in a set."""
    return bool((arms[np.uint64(arm >> 6)] >> np.uint64(arm & 63)) & np.uint64(1) != 0)


@inline
def argmin(values: Floats) -> int:
    """The first of the least values. Unlike NumPy's, it has no branch to mispredict."""
    best, least = 0, np.inf
    for arm in range(len(values)):
        best = arm if values[arm] < least else best
        least = min(least, values[arm])
    return best


@inline
def total(values: Floats) -> float:
    """The sum over all arms."""
    sums = load(values, 0)
    for at in range(LANES, len(values), LANES):
        sums += load(values, at)
    return float(add_up(sums))


@inline
def total_of(values: Floats, arms: Bits) -> float:
    """The sum over a set of arms."""
    # The product makes a plain read. A masked one would not be fetched ahead, driver after driver.
    sums = where(arms, 0, 1.0, 0.0) * load(values, 0)
    for at in range(LANES, len(values), LANES):
        sums += where(arms, at, 1.0, 0.0) * load(values, at)
    return float(add_up(sums))


@inline
def add_to(values: Floats, arms: Bits, amount: float) -> None:
    """Add an amount to each arm of a set."""
    for at in range(0, len(values), LANES):
        old = load(values, at)
        store(values, at, where(arms, at, old + amount, old))


@inline
def move_toward(values: Floats, arms: Bits, target: float, share: float) -> None:
    """Move each arm of a set a share of the way to a target."""
    for at in range(0, len(values), LANES):
        old = load(values, at)
        store(values, at, where(arms, at, old + share * (target - old), old))


@inline
def blend(result: Floats, a: float, first: Floats, b: float, second: Floats) -> None:
    """result = a × first + b × second."""
    for at in range(0, len(result), LANES):
        store(result, at, a * load(first, at) + b * load(second, at))


@inline
def dot(first: Floats, second: Floats) -> float:
    """The sum of the products, arm by arm."""
    sums = spread(0.0)
    for at in range(0, len(first), LANES):
        sums += load(first, at) * load(second, at)
    return float(add_up(sums))


@inline
def _decay(exponent: Floats) -> Floats:
    """exp(−x) for lanes that are not negative, to 14 digits. It stops falling at x = 500."""
    x = larger(0.0 - exponent, -500.0)
    shifted = x * (1 / math.log(2)) + ROUNDER
    rest = x - (shifted - ROUNDER) * math.log(2)
    # Taylor's series, in parts that the processor can work on side by side.
    square = rest * rest
    fourth = square * square
    series = _terms(4, rest, square) + _terms(8, rest, square) * fourth
    return (_terms(0, rest, square) + series * fourth) * power_of_two(shifted)  # type: ignore[no-any-return]


@inline
def _terms(first: int, x: Floats, square: Floats) -> Floats:
    """Four terms of the series, divided by the first one's power."""
    low, high = _TAYLOR[first] + _TAYLOR[first + 1] * x, _TAYLOR[first + 2] + _TAYLOR[first + 3] * x
    return low + high * square  # type: ignore[no-any-return]


@inline
def softmax(weights: Floats, losses: Floats, rate: float) -> float:
    """weights ∝ exp(−rate × losses), summing to 1. Returns −ln Σ exp(−rate × losses) / rate."""
    arms, lows = len(weights), spread(np.inf)
    for at in range(0, len(weights), LANES):
        lows = smaller(head(arms - at, load(losses, at), np.inf), lows)
    least, sums = least_of(lows), spread(0.0)
    for at in range(0, len(weights), LANES):
        block = head(arms - at, _decay((load(losses, at) - least) * rate), 0.0)
        store(weights, at, block)
        sums += block
    weight = add_up(sums)
    for at in range(0, len(weights), LANES):
        store(weights, at, load(weights, at) * (1 / weight))
    return float(least - math.log(weight) / rate)


@inline
def accumulate(running: Floats, chances: Floats) -> None:
    """Prepare to draw by these chances."""
    so_far = spread(0.0)
    for at in range(0, len(chances), LANES):
        sums = running_sums(load(chances, at))
        store(running, at, so_far + sums)
        so_far += last_of(sums)


@inline
def draw(running: Floats, uniform: float) -> int:
    """An arm, given accumulated chances and a uniform number in [0, 1).

    Counting is faster than searching, because a wrongly predicted branch costs many lanes.
    """
    target, arm = uniform * running[np.uint32(len(running) - 1)], 0
    for at in range(0, len(running), LANES):
        arm += count_up_to(load(running, at), target)
    return arm
