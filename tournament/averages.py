"""Means over the repetitions of each line-up, taken a chunk of matches at a time."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..scenarios.compiled import Floats, Longs

Measures = Mapping[str, NDArray[Any]]
"""Arrays of one shape, whose first axis is the match."""


def averages(
    line_ups: int, chunks: Iterable[tuple[Longs, Measures]], **axes: Longs | None
) -> pd.DataFrame:
    """A row for each line-up's `place` and each cell of the measures.

    Only sums are held, in place, so the work needs little more memory than its table.

    Args:
        line_ups: How many places there are.
        chunks: Each match's place, in order within a chunk, and its measures.
        **axes: The names of the measures' axes, with the labels along each, or None to number them.
    """
    seen = np.zeros((line_ups, *[0] * len(axes)), np.bool_)
    sums: dict[str, list[NDArray[Any]]] = {}
    flags = set()
    for places, measures in chunks:
        starts = np.flatnonzero(np.diff(places, prepend=-1))
        for name, values in measures.items():
            if values.dtype == np.bool_:
                flags.add(name)
            cells: Any = (places[starts], *map(slice, values.shape[1:]))
            seen = _padded(seen, (line_ups, *values.shape[1:]))
            seen[cells] = True
            known = ~np.isnan(values)
            numbers = np.where(known, values, 0).astype(np.float64)
            powers: list[NDArray[Any]] = [known.astype(np.int32), numbers, numbers**2]
            held = sums.get(name) or [np.zeros(seen.shape, each.dtype) for each in powers]
            sums[name] = [_padded(each, seen.shape) for each in held]
            for total, power in zip(sums[name], powers, strict=True):
                total[cells] += np.add.reduceat(power, starts)
    if not sums:
        return pd.DataFrame(columns=["place", *axes])
    columns: dict[str, NDArray[Any]] = {}
    for (axis, labels), along in zip(({"place": None} | axes).items(), seen.nonzero(), strict=True):
        columns[axis] = along if labels is None else labels[along]
    for name in list(sums):
        count, *totals = (_padded(each, seen.shape)[seen] for each in sums.pop(name))
        mean, error = _mean_and_error(count, *totals)
        columns |= {name: mean > 0} if name in flags else {name: mean, f"{name}_error": error}
        if name == "nash_gap":  # A sampled gap is measured in only some of the matches.
            columns["nash_gap_matches"] = count
    return pd.DataFrame(columns, copy=False)


def _padded(array: NDArray[Any], least: tuple[int, ...]) -> NDArray[Any]:
    """Matches may differ in their shapes, as where a learner's arms change with its role."""
    more = [(0, max(0, wanted - size)) for wanted, size in zip(least, array.shape, strict=True)]
    return np.pad(array, more) if np.any(more) else array


@np.errstate(invalid="ignore")
def _mean_and_error(count: NDArray[Any], total: Floats, squares: Floats) -> tuple[Floats, Floats]:
    mean = total / count
    scatter = squares - total * mean
    # Rounding leaves a trace of variance where every repetition was the same.
    scatter[scatter < 1e-13 * squares] = 0
    return mean, np.sqrt(scatter / np.where(count > 1, count - 1, np.nan) / count)
