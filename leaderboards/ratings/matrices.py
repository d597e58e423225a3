"""What the ratings share in handling a matrix."""

import contextlib
import functools
from collections.abc import Iterator

import numpy as np
import threadpoolctl
from numpy.typing import ArrayLike

from ...core.errors import InputError
from ...scenarios.compiled import Floats2

_libraries = functools.cache(threadpoolctl.ThreadpoolController)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """On a busy machine, BLAS's threads wait for each other far longer than these solves take."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def square(values: ArrayLike) -> Floats2:
    """A copy as floats, which the caller may change."""
    matrix = np.array(values, np.float64)
    if not matrix.size:
        return np.zeros((0, 0))
    if matrix.shape != (len(np.atleast_1d(matrix)),) * 2:
        raise InputError(f"a rating needs a square matrix, not one of shape {matrix.shape}")
    if np.isinf(matrix).any():
        raise InputError("a rating needs finite numbers, or NaN for a pair that never met")
    return matrix
