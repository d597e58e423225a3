"""What learners do with a padded vector over their arms. A set of arms is a row of bits."""

import numpy as np
from numpy.typing import NDArray

from .jit import inline
from .lanes import LANES, add_up, lane, load, spread, store, where
from .records import Bits2, Floats

Bits = NDArray[np.uint64]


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
def total(values: Floats) -> float:
    """The sum over all arms."""
    sums = load(values, 0)
    for at in range(LANES, len(values), LANES):
        sums += load(values, at)
    return float(add_up(sums))


@inline
def total_of(values: Floats, arms: Bits) -> float:
    """The sum over a set of arms."""
    sums = where(arms, 0, load(values, 0), 0.0)
    for at in range(LANES, len(values), LANES):
        sums += where(arms, at, load(values, at), 0.0)
    return float(add_up(sums))


@inline
def add_to(values: Floats, arms: Bits, amount: float) -> None:
    """Add an amount to each arm of a set."""
    for at in range(0, len(values), LANES):
        old = load(values, at)
        store(values, at, where(arms, at, old + amount, old))


@inline
def scale(values: Floats, arms: Bits, factor: float) -> None:
    """Multiply each arm of a set by a factor."""
    for at in range(0, len(values), LANES):
        old = load(values, at)
        store(values, at, where(arms, at, old * factor, old))


@inline
def blend(result: Floats, a: float, first: Floats, b: float, second: Floats) -> None:
    """result = a × first + b × second."""
    for at in range(0, len(result), LANES):
        store(result, at, a * load(first, at) + b * load(second, at))


@inline
def draw(weights: Floats, uniform: float) -> int:
    """An arm, with a chance in proportion to its weight, given a uniform number in [0, 1).

    It picks a lane, then a block within that lane. Neither search branches on the data, because a
    wrongly predicted branch costs more than looking at every arm.
    """
    sums = spread(0.0)
    for at in range(0, len(weights), LANES):
        sums += load(weights, at)
    rest = uniform * add_up(sums)
    column, within = 0, 0.0
    for index in range(LANES):
        reached = (rest >= 0) & (lane(sums, index) > 0)
        column = index if reached else column
        within = rest if reached else within
        rest -= lane(sums, index)
    arm = column
    if len(weights) > LANES:
        for at in range(0, len(weights), LANES):
            weight = weights[np.uint64(at + column)]
            arm = at + column if (within >= 0) & (weight > 0) else arm
            within -= weight
    return arm
