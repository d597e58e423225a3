"""Charts of how a line-up played: the arms that a learner chose, and single auctions."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...scenarios.auction import Trace
from ...scenarios.compiled import Floats2, Longs
from .chart import Chart
from .heatmaps import heatmap
from .line_charts import Line, lines
from .specs import Spec
from .styles import Style

_MOST_ARMS = 10
_MOST_BIDS, _MOST_PASSES = 500, 20
_LADDERS = " ladder(1,2,30) opens with 1, tops a bid by 2, and stops at 30."


def arms(name: str, style: Style, names: Sequence[str], plays: Floats2, rounds: Longs) -> Chart:
    """From how often each arm (rows) had been played by each logged round (columns)."""
    fresh = np.diff(plays, prepend=0).clip(min=0)
    totals = fresh.sum(axis=0)
    shares = fresh / np.where(totals > 0, totals, np.nan)
    if len(names) != len(plays):
        names = [f"arm {number}" for number in range(len(plays))]
    if len(plays) > _MOST_ARMS:
        order = np.argsort(-fresh.sum(axis=1), kind="stable")
        top, rest = order[: _MOST_ARMS - 1], order[_MOST_ARMS - 1 :]
        names = [*(names[arm] for arm in top), f"{len(rest):,} other arms"]
        shares = np.vstack([shares[top], shares[rest].sum(axis=0)])
    return heatmap(
        pd.DataFrame(shares.round(4), list(names), [f"{end:,}" for end in rounds[: len(totals)]]),
        title=f"Arms chosen by {name}",
        reading="A stronger colour means an arm chosen more often since the column before."
        + _LADDERS * any(each.startswith("ladder(") for each in names),
        x="Up to round",
        y="Arm",
        value="Share of choices",
        limits=(0, 1),
        colour=style.colour,
        form=".0%",
    )


def auction(trace: Trace, played: int, names: Sequence[str], styles: Mapping[str, Style]) -> Chart:
    """Each bidder's standing bid, turn by turn, with a mark at each of its own turns."""
    moves, profits, series = trace.moves, trace.profits, []
    for seat, name in enumerate(names):
        turns, bids = [0], [0]
        for turn, (player, action) in enumerate(moves, 1):
            if player == seat or turn == len(moves):
                turns.append(turn)
                bids.append(action if player == seat and isinstance(action, int) else bids[-1])
        points = np.array([turns, bids])
        if len(turns) > _MOST_BIDS:  # Finer steps than these are too small to see.
            points = points[:, np.linspace(0, len(turns) - 1, _MOST_BIDS).round().astype(int)]
        copy = names[:seat].count(name)
        style = styles[name]._replace(shape=Style.number(copy).shape) if copy else styles[name]
        label = f"{name}{f' #{copy + 1}' * bool(copy)}: {profits[seat]:+,}"
        series.append(Line(label, points[0], points[1], style=style))
    payers = (
        "every bidder pays its" if trace.all_pay or len(names) == 2 else "the top two pay their"
    )
    chart = lines(
        [*series, Line("Stake", [0, len(moves)], trace.stake, guide=True)],
        title=f"Auction {played:,} of the first match",
        reading=f"Each step is a bid, {payers} last, and the legend gives the profits.",
        x="Turn",
        y="Standing bid (units of money)",
        steps=True,
    )
    return dataclasses.replace(
        chart, spec=chart.spec | {"layer": chart.spec["layer"] + _passes(trace)}
    )


def _passes(trace: Trace) -> list[Spec]:
    """A word at each turn on which a bidder declined."""
    standing, passes = [0] * trace.bidders, []
    for turn, (player, action) in enumerate(trace.moves, 1):
        if isinstance(action, int):
            standing[player] = action
        else:
            passes.append({"x": turn, "y": standing[player], "word": action})
    mark = {"type": "text", "align": "right", "dx": -4, "fontStyle": "italic"}
    mark["dy"] = {"expr": "datum.y ? 9 : -7"}  # Below its line, clear of the higher bid's.
    layer = {"data": {"values": passes[:_MOST_PASSES]}, "mark": mark}
    return [layer | {"encoding": {"text": {"field": "word"}}}] * bool(passes)
