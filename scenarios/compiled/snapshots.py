"""Putting records back as they were, which is many times as fast as building them again."""

from typing import Any

import numpy as np

from .records import Record


class Snapshot:
    """A copy of a record's state, and of that of all the records and arrays that it holds."""

    def __init__(self, record: Record, lasting: list[Any], most: int) -> None:
        """It leaves out the `lasting` parts. Raises OverflowError above `most` bytes."""
        parts: dict[int, Any] = {}
        waiting: list[Any] = [record]
        left_out = set(map(id, lasting))
        while waiting:
            part = waiting.pop()
            if isinstance(part, tuple):
                waiting += part
            elif id(part) not in parts and id(part) not in left_out:
                parts[id(part)] = part
                if isinstance(part, Record):
                    waiting += [vars(part)[name] for name, encode in part._encoders if encode]
        records = [part for part in parts.values() if isinstance(part, Record)]
        arrays = [part for part in parts.values() if isinstance(part, np.ndarray) and part.size]
        if sum(each.nbytes for each in arrays) > most:
            raise OverflowError(f"a snapshot holds up to {most:,} bytes")
        views = [each.data for each in arrays] + [each.memory for each in records]
        self._memory = [(view.cast("B"), view.tobytes()) for view in views]
        self._attributes = [(vars(each), dict(vars(each))) for each in records]

    def restore(self) -> None:
        for view, saved in self._memory:
            view[:] = saved
        for attributes, earlier in self._attributes:
            attributes.update(earlier)
