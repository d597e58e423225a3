"""The pieces of Vega-Lite from which the charts are built.

Users' text never becomes a field's name, a category or part of an expression. Categories are
numbers, and their labels are looked up in a parameter.
"""

import math
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import printable

Spec = dict[str, Any]


def shown(text: object, most: int = 2_000) -> str:
    """Text on one line, of bounded length, with nothing in it that XML forbids."""
    whole = str(text)
    cut = whole if len(whole) <= most else f"{whole[: most - 1]}…"
    return cut if cut.isprintable() else printable(cut)


def shortened(text: str, most: int) -> str:
    """Text without its middle, since long names most often differ at an end."""
    start = most // 3
    return text if len(text) <= most else f"{text[:start]}…{text[start + 1 - most :]}"


def safe_title(text: str) -> str:
    """Any title. Vega fails on one such as "toString", but for a space that it never draws."""
    return f"{shown(text)} "


def labels(name: str, texts: Iterable[object]) -> Spec:
    """A parameter in which expressions look up the labels of numbered categories."""
    return {"name": name, "value": [shown(each, 200) for each in texts]}


def numbers(values: ArrayLike, digits: int = 7) -> list[float | None]:
    """Short JSON numbers, with null for what is not finite."""
    listed = np.asarray(values, np.float64).ravel().tolist()
    return [float(f"{each:.{digits}g}") if math.isfinite(each) else None for each in listed]


def columns(*groups: Spec) -> Spec:
    """Data given as lists of equal length, which is far shorter than a record for each row."""
    fields = [name for name, value in groups[0].items() if isinstance(value, list)]
    return {"data": {"values": list(groups)}, "transform": [{"flatten": fields}]}


def quantity(field: str, title: str, **more: Any) -> Spec:
    """A numeric channel with a labelled axis."""
    axis = {"title": safe_title(title), **more.pop("axis", {})}
    return {"field": field, "type": "quantitative", "axis": axis, **more}


def categories(
    field: str, names: str, texts: Collection[object], title: str, **more: object
) -> Spec:
    """A channel of numbered categories, whose labels are in the parameter `names`."""
    text = f"{names}[datum.value]"  # A long one keeps both its ends.
    label = f"length({text}) > 20 ? slice({text}, 0, 8) + '…' + slice({text}, -11) : {text}"
    axis = {"title": safe_title(title), "labelExpr": label, "labelLimit": 150}
    axis |= {"ticks": False, "domain": False, "labelPadding": 5, **more}
    if (count := len(texts)) > 25:
        # Vega misplaces the title of an axis that drops labels, unless it is told their extent.
        extent = min(5.5 * max(len(str(each)) for each in texts), 120) + 8
        axis |= {"labelOverlap": "greedy", "labelFontSize": 10, "minExtent": extent}
    elif count > 12:
        axis |= {"labelOverlap": "greedy"}
    scale = {
        "type": "band",
        "domain": list(range(count)),
        "paddingInner": 0.04 if count <= 30 else 0,
    }
    return {"field": field, "type": "ordinal", "scale": scale, "axis": axis}
