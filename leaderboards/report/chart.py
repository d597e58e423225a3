"""One chart, as a Vega-Lite specification that the page, notebooks and image files all share.

Users' text never becomes a field's name, a category or part of an expression. Categories are
numbers, and their labels are looked up in a parameter.
"""

import dataclasses
import math
import os
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import vl_convert
from numpy.typing import ArrayLike

from ...scenarios.errors import InputError, printable
from .looks import theme

Spec = dict[str, Any]
FORMATS = ("svg", "png", "pdf")


@dataclasses.dataclass(frozen=True, repr=False)
class Chart:
    """A chart that a notebook shows, and that `save` writes to a file."""

    title: str
    reading: str
    """One sentence on how to read it."""
    spec: Spec
    """Vega-Lite, with its data, but with no title, width or theme."""

    def __repr__(self) -> str:
        return f"<Chart: {shown(self.title)}>"

    def figure(self, width: int = 520, titled: bool = True) -> Spec:
        """The whole Vega-Lite specification, on a white ground."""
        if not 100 <= width <= 5_000:
            raise InputError(f"a chart's width is 100 to 5,000 points, not {width}")
        title = {
            "text": [*map(heading, textwrap.wrap(shown(self.title), width // 7))],
            "subtitle": [*map(heading, textwrap.wrap(shown(self.reading), width // 5))],
        }
        whole = self.spec | {"width": width, "config": theme("light"), "padding": 12}
        return whole | ({"title": title} if titled else {})

    def svg(self, width: int = 520, titled: bool = True) -> str:
        return vl_convert.vegalite_to_svg(self.figure(width, titled), allowed_base_urls=[])

    def save(self, path: str | os.PathLike[str], width: int = 520, titled: bool = True) -> Path:
        """Write a file in the format that its name ends in. A PNG has three pixels to the point.

        Args:
            path: Its folder is made if need be.
            width: Of the plot, without its axes, in points.
            titled: False leaves out the title and the sentence, for a figure with a caption.
        """
        file = Path(path)
        if (kind := file.suffix[1:].lower()) not in FORMATS:
            raise InputError(f"{file}: a chart's file must end in .svg, .png or .pdf")
        svg = self.svg(width, titled)
        if kind == "svg":
            content = svg.encode()
        else:
            content = vl_convert.svg_to_png(svg, 3) if kind == "png" else vl_convert.svg_to_pdf(svg)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        except OSError as error:
            raise InputError(f"{file}: can't write it: {error.strerror}") from None
        return file

    def _repr_svg_(self) -> str:
        return self.svg()


def shown(text: object, most: int = 2_000) -> str:
    """Text on one line, of bounded length, with nothing in it that XML forbids."""
    whole = str(text)
    cut = whole if len(whole) <= most else f"{whole[: most - 1]}…"
    return cut if cut.isprintable() else printable(cut)


def heading(text: str) -> str:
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
    axis = {"title": heading(title), **more.pop("axis", {})}
    return {"field": field, "type": "quantitative", "axis": axis, **more}
