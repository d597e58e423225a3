"""The single days that a network's matches recorded, as a table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..scenarios.compiled import Longs
from ..scenarios.congestion.play.days import MEASURES
from .averages import averages
from .link_flows import MOST_ROWS
from .match_log import MatchLog


def days(
    spacing: int, rounds: int, line_ups: int, logs: Iterable[tuple[Longs, Longs, MatchLog]]
) -> pd.DataFrame:
    """A row for each line-up's `place` and each day. A table that would be too long skips days."""
    columns = ["place", "round", *MEASURES, *(f"{name}_error" for name in MEASURES)]
    if not spacing:
        return pd.DataFrame(columns=columns)
    stride = -(-(rounds // spacing) // max(1, MOST_ROWS // max(line_ups, 1)))
    kept = ((places, log.details["days"][..., stride - 1 :: stride]) for places, _, log in logs)
    chunks = ((p, dict(zip(MEASURES, days.swapaxes(0, 1), strict=True))) for p, days in kept)
    played = np.arange(spacing * stride, rounds + 1, spacing * stride)
    return averages(line_ups, chunks, round=played).reindex(columns=columns)
