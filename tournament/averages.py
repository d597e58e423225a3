"""Means over the repetitions of each line-up, taken a chunk of matches at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..scenarios.compiled import Longs


class Averages:
    """Holds sums only, so its memory does not grow with the repetitions."""

    def __init__(self) -> None:
        self._parts: list[tuple[Longs, dict[str, NDArray[np.float64]]]] = []
        self._flags: set[str] = set()

    def add(self, places: Longs, measures: Mapping[str, NDArray[Any]]) -> None:
        """Take in matches that are sorted by line-up. The measures all have one shape."""
        starts = np.flatnonzero(np.diff(places, prepend=-1))
        sums = {}
        for name, values in measures.items():
            if values.dtype == np.bool_:
                self._flags.add(name)
            known = ~np.isnan(values)
            numbers = np.where(known, values, 0).astype(np.float64)
            sums[name] = np.add.reduceat(np.stack([known, numbers, numbers**2]), starts, axis=1)
        self._parts.append((places[starts], sums))

    def table(self, **axes: Longs | None) -> pd.DataFrame:
        """A row for each line-up's `place` and each cell of the measures.

        `axes` names the measures' axes, and gives the labels along each, or None to number them.
        """
        frames, names = [], {}
        for places, sums in self._parts:
            cells = np.indices(next(iter(sums.values())).shape[1:]).reshape(len(axes) + 1, -1)
            columns = {"place": places[cells[0]]} | dict(zip(axes, cells[1:], strict=True))
            for name, moments in sums.items():
                names[name] = keys = [f"{name} {power}" for power in range(3)]
                columns |= dict(zip(keys, moments.reshape(3, -1), strict=True))
            frames.append(pd.DataFrame(columns))
        if not frames:
            return pd.DataFrame(columns=["place", *axes])
        totals = pd.concat(frames).groupby(["place", *axes]).sum()
        table = totals[[]].copy()
        for name, keys in names.items():
            count, total, squares = (totals[key] for key in keys)
            table[name] = mean = total / count.where(count > 0)
            if name in self._flags:
                table[name] = mean > 0
                continue
            # Rounding leaves a trace of variance where every repetition was the same.
            scatter = squares - total * mean
            variance = scatter.mask(scatter < 1e-13 * squares, 0) / (count - 1).where(count > 1)
            table[f"{name}_error"] = np.sqrt(variance / count)
        table = table.reset_index()
        for axis, labels in axes.items():
            if labels is not None:
                table[axis] = labels[table[axis].to_numpy()]
        return table
