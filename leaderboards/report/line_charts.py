"""Line charts, with bands, on linear or log axes."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import InputError
from ...scenarios.compiled import Floats2
from .chart import Chart
from .specs import Spec, columns, labels, numbers, quantity, shortened
from .styles import GREY, LONGEST_LABEL, Style

_GUIDE_DASHES = ([5, 3], [1.5, 2.5], [7, 2, 2, 2])
_MOST_MARKS = 60
_AXIS = 65
"""The width of the y axis with its title, in points."""
_ROOM = {"name": "room", "expr": "width", "react": False}
"""The width as given. A legend that followed the fitted width would outgrow the fitted height."""


class Line(NamedTuple):
    """One series. It breaks off where `y` is NaN."""

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike = math.nan
    high: ArrayLike = math.nan
    """The edges of its band."""
    style: Style | None = None
    """By default, the next colour and shape."""
    guide: bool = False
    """Whether it is a reference, such as a bound, which is dashed and has no marks."""
    estimated: bool = False
    """Whether to say so in the legend, and draw its marks hollow."""


def lines(
    series: Iterable[Line],
    *,
    title: str,
    x: str,
    y: str,
    reading: str = "",
    log_x: bool = False,
    log_y: bool = False,
    steps: bool = False,
    highest: float = math.inf,
) -> Chart:
    """A line chart. `x` and `y` are the axes' titles, with their units.

    With `log_y`, values of zero or less lie on a floor that is labelled "≤ 0". With `steps`, each
    value holds until the next, and both axes count whole numbers. Values above `highest` run off
    the top of a linear axis.
    """
    series = list(series)
    if not series:
        raise InputError(f"{title}: a chart needs a line")
    tables = [_table(each, log_x) for each in series]
    whole = np.hstack(tables)
    across = _log_axis(whole[0], True)[0] if log_x else _linear_axis(whole[0], steps)
    up, floor = _linear_axis(whole[1], steps), -math.inf
    if (
        is_cut := np.nanmax(whole[1], initial=-math.inf)
        > highest
        > (low := np.nanmin(whole[1], initial=math.inf))
    ):
        up = {"scale": {"domain": [float(low - (highest - low) / 20), highest], "nice": False}}
    if log_y:
        up, floor = _log_axis(whole[1], False, np.nanmax(whole[3], initial=0))

    data = columns(
        *(
            {"series": index, "hollow": each.estimated}
            | {"marked": not each.guide and table.shape[1] <= _MOST_MARKS}
            | dict(zip(("x", "value"), map(numbers, table[:2]), strict=True))
            | dict(zip(("y", "low", "high"), map(numbers, table[1:].clip(floor)), strict=True))
            for index, (each, table) in enumerate(zip(series, tables, strict=True))
        )
    )
    data["transform"].append({"calculate": "names[datum.series]", "as": "name"})
    names = [f"{each.name} (estimated)" if each.estimated else each.name for each in series]
    short = [_in_legend(each) for each in series]
    encoding = {"x": quantity("x", x, **across), "y": quantity("y", y, **up)}
    spec = {
        "height": 250,
        "params": [labels("names", names), labels("short", short), _ROOM],
        "encoding": encoding,
    }
    band, *layers = _layers(series, _legend(short), steps)
    layers = [band] * bool(np.isfinite(whole[2:]).any()) + layers
    for layer in layers * bool(is_cut):
        layer["mark"]["clip"] = True
    return Chart(title, reading, spec | data | {"layer": layers})


def _table(line: Line, log_x: bool) -> Floats2:
    """Rows of x, y, low and high."""
    try:
        given = [np.atleast_1d(np.asarray(each, np.float64)) for each in line[1:5]]
        table = np.vstack(np.broadcast_arrays(*given))
    except (TypeError, ValueError):
        raise InputError(f"line {line.name!r}: x and y must be equally many numbers") from None
    if log_x and (table[0] <= 0).any():
        raise InputError(f"line {line.name!r}: on a log axis, x must be above 0")
    return np.where(np.isfinite(table), table, np.nan)


def _linear_axis(values: Floats2, counts: bool) -> Spec:
    if not counts:
        return {"scale": {"zero": False}}
    ticks = int(np.clip(np.nanmax(values, initial=1), 1, 6))
    return {"scale": {"zero": True}, "axis": {"tickCount": ticks, "format": ",d"}}


def _log_axis(values: Floats2, tight: bool, reach: float = 0) -> tuple[Spec, float]:
    """An axis with a tick at each power of ten, and the lowest value that it shows."""
    positive = values[values > 0] if (values > 0).any() else np.ones(1)
    least, most = positive.min(), max(positive.max(), reach)
    floored = bool((values <= 0).any())
    first = math.floor(math.log10(least)) - floored
    last = max(math.ceil(math.log10(most)), first + 1)
    ticks = [10.0**power for power in range(first, last + 1, 1 + (last - first) // 9)]
    label = "format(datum.value, datum.value < 1e-4 || datum.value > 1e5 ? '.0e' : ',')"
    if floored:
        label = f"datum.value < {2 * ticks[0]} ? '≤ 0' : {label}"
    domain = [least, most] if tight and least < most else [ticks[0], 10.0**last]
    scale = {"type": "log", "domain": list(map(float, domain)), "nice": False}
    return {"scale": scale, "axis": {"values": ticks, "labelExpr": label}}, ticks[0]


def _in_legend(line: Line) -> str:
    return f"{shortened(line.name, 18)} (estimated)" if line.estimated else shortened(line.name, 28)


def _legend(names: list[str]) -> Spec:
    """In two columns where they fit. Vega would let the second run off a phone's screen."""
    column = min(6 * max(map(len, names)), LONGEST_LABEL) + 25
    return {
        "title": None,
        "labelExpr": "short[datum.value]",
        "columns": {"expr": f"room < {_AXIS + 2 * column} ? 1 : 2"},
        "columnPadding": 14,
        "symbolSize": 90,
        "symbolOpacity": 1,
        "symbolLimit": 64,
    }


def _layers(series: list[Line], legend: Spec, steps: bool) -> list[Spec]:
    colours, shapes, dashes, guides, taken = [], [], [], 0, set[str]()
    for index, each in enumerate(series):
        style = each.style or (Style(GREY) if each.guide else Style.number(index - guides))
        if not each.guide:
            taken.add((style := style.unlike(taken)).colour)
        colours.append(style.colour)
        shapes.append("M-1.8,0H1.8" if each.guide else style.shape)
        dashes.append(_GUIDE_DASHES[guides % len(_GUIDE_DASHES)] if each.guide else [1, 0])
        guides += each.guide

    def by_series(values: Sequence[object]) -> Spec:
        scale = {"domain": list(range(len(series))), "range": values}
        return {"field": "series", "type": "nominal", "scale": scale, "legend": legend}

    tooltip = [
        {"field": "name", "title": "Line"},
        {"field": "x", "type": "quantitative", "format": ",.7~g"},
        {"field": "value", "type": "quantitative", "title": "y", "format": ",.5~g"},
    ]
    colour = by_series(colours)
    return [
        {
            "mark": {"type": "area", "opacity": 0.18 if len(series) <= 5 else 0.1},
            "encoding": {"y": {"field": "low"}, "y2": {"field": "high"}, "fill": colour},
        },
        {
            "mark": {"type": "line", "interpolate": "step-after" if steps else "linear"},
            "encoding": {"stroke": colour, "strokeDash": by_series(dashes)},
        },
        {
            "mark": {"type": "point", "size": 36, "strokeWidth": 1.5},
            "encoding": {
                "stroke": colour,
                "fill": colour,
                "shape": by_series(shapes),
                "fillOpacity": {"condition": {"test": "datum.hollow", "value": 0}, "value": 1},
                "opacity": {"condition": {"test": "datum.marked", "value": 1}, "value": 0},
                "tooltip": tooltip,
            },
        },
    ]
