"""Charts of the whole field: the scores, and the payoff of each entrant against each."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...tournament.results import Setup
from ..measures import Measure
from .chart import Chart
from .heatmaps import heatmap
from .specs import Spec, categories, columns, labels, numbers, quantity, shown
from .styles import Style

MOST_SCORES = 60


def scores(ranked: pd.DataFrame, setup: Setup, styles: Mapping[str, Style], by: Measure) -> Chart:
    """Each entrant's value of a mean, with its interval."""
    low, high = by.bounds
    top = ranked.head(MOST_SCORES)
    top = top.assign(score=top[by.column], low=top[low], high=top[high])
    is_score, better = by.column == "score", "right" if by.sign > 0 else "left"
    places = list(range(len(top)))
    data = columns({"row": places} | {key: numbers(top[key]) for key in ("score", "low", "high")})
    data["transform"].append({"calculate": "rows[datum.row]", "as": "Entrant"})

    def by_entrant(part: str) -> Spec:
        scale = {
            "domain": places,
            "range": [getattr(styles[name], part) for name in top["entrant"]],
        }
        return {"field": "row", "type": "nominal", "scale": scale, "legend": None}

    def across(field: str) -> Spec:
        return quantity(
            field,
            f"Mean {setup.unit}" if is_score else by.title,
            scale={"zero": False, "padding": 12},
            axis={"tickCount": 7},
        )

    tooltip = [{"field": key, "format": ",.3f"} for key in ("score", "low", "high")]
    common = {
        "y": categories("row", "rows", top["entrant"], "Entrant", grid=True),
        "color": by_entrant("colour"),
        "tooltip": [{"field": "Entrant"}, *tooltip],
    }
    layers: list[Spec] = [
        {
            "mark": {"type": "point", "filled": True, "size": 60, "opacity": 1},
            "encoding": common | {"x": across("score"), "shape": by_entrant("shape")},
        }
    ]
    reading = f"Further {better} is better, and one repetition gives no interval"
    if top["low"].notna().any():
        reading = (
            f"Further {better} is better; a bar is a 95% interval, and may hide under its mark"
        )
        bars = common | {"x": across("low"), "x2": {"field": "high"}}
        layers.append({"mark": {"type": "rule", "strokeWidth": 2.5}, "encoding": bars})
    if setup.baseline and is_score:
        name, score = setup.baseline
        at = {"data": {"values": [{"score": score, "name": shown(name)}]}}
        label = {"x": across("score"), "y": {"value": -7}, "text": {"field": "name"}}
        layers += [
            at | {"mark": {"type": "rule", "strokeDash": [4, 3]}, "encoding": {"x": label["x"]}},
            at | {"mark": "text", "encoding": label},
        ]
    title = "Scores" if is_score else by.title
    spec = {
        "height": min(len(top) * (40 if len(top) <= 8 else 20), 780),
        "params": [labels("rows", top["entrant"])],
        "layer": layers,
    }
    return Chart(f"{title}{_first(len(top), len(ranked))}", f"{reading}.", spec | data)


def payoffs(pairs: pd.DataFrame, entrants: int, setup: Setup) -> Chart:
    cells, limits = pairs.to_numpy()[pairs.notna()], None
    reading = "A cell is what the row's entrant earned in its matches with the column's"
    if not setup.baseline:
        # Tukey's fences, or one ruinous entrant would leave all the others the same colour.
        lower, upper = np.quantile(cells, [0.25, 0.75])
        usual = cells.clip(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))
        if upper > lower and (usual != cells).any():
            limits = float(usual.min()), float(usual.max())
            reading += "; outliers take the colour at the end of the scale"
    return heatmap(
        pairs,
        title=f"Payoff against each opponent{_first(len(pairs), entrants)}",
        reading=f"{reading}.",
        limits=limits,
        x="Opponent",
        y="Entrant",
        value=f"Mean {setup.unit}",
        centre=setup.baseline[1] if setup.baseline else None,
    )


def _first(count: int, entrants: int) -> str:
    return f", for the first {count} of {entrants:,}" if count < entrants else ""
