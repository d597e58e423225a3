"""Heatmaps of a table."""

import re

import numpy as np
import pandas as pd

from ...core.errors import InputError
from .chart import Chart
from .specs import Spec, categories, columns, labels, numbers, safe_title

MOST_CELLS = 250_000


def heatmap(
    table: pd.DataFrame,
    *,
    title: str,
    x: str,
    y: str,
    value: str,
    reading: str = "",
    centre: float | None = None,
    limits: tuple[float, float] | None = None,
    colour: str | None = None,
    form: str = ",.2f",
) -> Chart:
    """A cell for each number of a table, in the table's order. NaN is left blank.

    Args:
        table: Its index and its columns label the cells.
        title: What the chart shows.
        x: The title of the columns.
        y: The title of the rows.
        value: The title of the colours, with their unit.
        reading: One sentence on how to read it.
        centre: A value at which the colours turn from orange to blue, if there is one.
        limits: The values at the ends of the colours. By default, the table's least and greatest.
        colour: Shades of this one colour, as #rrggbb, in place of the usual ones.
        form: A d3 format, for the numbers in the cells of a small table.
    """
    if not 0 < table.size <= MOST_CELLS:
        raise InputError(f"{title}: a heatmap has 1 to {MOST_CELLS:,} cells, not {table.size:,}")
    try:
        cells = table.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{title}: a heatmap's cells must be numbers") from None
    rows, across = cells.shape
    known = cells[np.isfinite(cells)] if np.isfinite(cells).any() else np.zeros(1)
    low, high = limits or (float(known.min()), float(known.max()))
    if centre is not None:
        reach = max(high - centre, centre - low) or 1
        scale: Spec = {"domain": [centre - reach, centre, centre + reach], "interpolate": "lab"}
        scale["range"] = ["#b35806", "#f3f1ee", "#1764ab"]
        is_dark = f"abs(datum.value - ({centre})) > {0.65 * reach}"
    else:
        scale = {"domain": [low, high if high > low else low + 1], "scheme": "viridis"}
        is_dark = f"datum.value <= {(low + high) / 2}"
    if colour:
        scale = {"domain": scale["domain"], "range": [f"{colour}10", colour], "interpolate": "rgb"}

    scale["clamp"] = True

    data = columns({"value": numbers(cells, 6), "cell": list(range(cells.size))})
    steps = {"row": f"floor(datum.cell / {across})", "column": f"datum.cell % {across}"}
    steps |= {"down": "rows[datum.row]", "across": "columns[datum.column]"}
    data["transform"] += [{"calculate": step, "as": name} for name, step in steps.items()]
    data["transform"].append({"filter": "isValid(datum.value)"})
    legend = {"title": safe_title(value), "gradientLength": 170, "gradientThickness": 9}
    # Given no count of decimals, Vega takes as many as tell the ticks apart.
    legend |= {"format": re.sub(r"\.\d+(?=[f%])", "", form), "tickCount": 3}
    fill = {"field": "value", "type": "quantitative", "scale": scale, "legend": legend}
    tooltip = [
        {"field": "down", "title": "Row"},
        {"field": "across", "title": "Column"},
        {"field": "value", "type": "quantitative", "title": "Value", "format": form},
    ]
    layers: list[Spec] = [{"mark": "rect", "encoding": {"color": fill}}]
    if across <= 8 and rows <= 40 and not colour:
        text = {"field": "value", "type": "quantitative", "format": form}
        ink = {"condition": {"test": is_dark, "value": "#fff"}, "value": "#111"}
        mark = {"type": "text", "fontSize": {"expr": f"min(12, width / {across * 3.6})"}}
        layers.append({"mark": mark, "encoding": {"text": text, "color": ink}})
    tilt = -45 if across > 2 or max(len(str(each)) for each in table.columns) > 14 else 0
    encoding = {
        "x": categories(
            "column", "columns", table.columns, x, labelAngle=tilt if across <= 25 else -90
        ),
        "y": categories("row", "rows", table.index, y),
        "tooltip": tooltip,
    }
    spec = {
        "height": min(rows * (40 if rows <= 8 and not colour else 20), 720),
        "params": [labels("rows", table.index), labels("columns", table.columns)],
        "encoding": encoding,
        "layer": layers,
    }
    return Chart(title, reading, spec | data)
