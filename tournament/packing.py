"""A match's log as bytes. Its layout, which many matches share, says how to read them."""

import functools
import json
from typing import Any, NamedTuple

import numpy as np

from .match_log import MatchLog, MoveRecord


class Packed(NamedTuple):
    layout: str
    """JSON: for each array in turn, its "group/name", its NumPy type and its shape."""
    data: bytes
    record: MoveRecord | None = None


def pack(log: MatchLog, record: MoveRecord | None = None) -> Packed:
    arrays = [
        (group, name, array)
        for group, named in zip(log._fields, log, strict=True)
        for name, array in named.items()
    ]
    fields = tuple((group, name, array.dtype, array.shape) for group, name, array in arrays)
    return Packed(_layout(fields), b"".join(array.tobytes() for _, _, array in arrays), record)


@functools.lru_cache(maxsize=1024)
def _layout(fields: tuple[tuple[str, str, np.dtype[Any], tuple[int, ...]], ...]) -> str:
    return json.dumps([(f"{group}/{name}", kind.str, shape) for group, name, kind, shape in fields])


def unpack(layout: str, data: bytes) -> MatchLog:
    """The logs of several matches with one layout. Each array gains a first axis, the match."""
    fields = [(name, kind, tuple(shape)) for name, kind, shape in json.loads(layout)]
    rows = np.frombuffer(data, np.dtype(fields))
    log = MatchLog({}, {}, {}, {})
    for field, _, _ in fields:
        group, name = field.split("/", 1)
        getattr(log, group)[name] = rows[field]
    return log
