"""Colours and marks."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

# Okabe and Ito's palette for colour-blind readers. Its black and its yellow each vanish on one of
# the two grounds, so Paul Tol's purple and olive stand in for them.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#aa4499", "#999933")
_SPARE = ("#332288", "#44aa99", "#882255", "#117733", "#cc6677", "#ddcc77", "#8c564b", "#6699cc")
_SHAPES = {
    "circle": "●",
    "square": "■",
    "triangle-up": "▲",
    "diamond": "◆",
    "triangle-down": "▼",
    "cross": "✚",
    "triangle-left": "◄",
    "triangle-right": "►",
}
GREY = "#868c94"
DISTINCT = len(_COLOURS)
"""How many lines one chart can tell apart by colour."""
LONGEST_LABEL = 170
"""In a legend, in points."""


class Style(NamedTuple):
    colour: str
    shape: str = "circle"

    @classmethod
    def number(cls, index: int) -> "Style":
        """The first 64 all differ, and two of one colour differ in shape."""
        lap, colour = divmod(index, DISTINCT)
        return cls(_COLOURS[colour], list(_SHAPES)[(colour + lap) % len(_SHAPES)])

    def unlike(self, taken: Collection[str]) -> "Style":
        """The style with another colour, if its own is taken and one is left."""
        colours = (each for each in (self.colour, *_COLOURS, *_SPARE) if each not in taken)
        return self._replace(colour=next(colours, self.colour))

    @property
    def glyph(self) -> str:
        return _SHAPES[self.shape]


def theme(name: Literal["light", "dark"]) -> dict[str, Any]:
    """A Vega-Lite configuration."""
    dark = name == "dark"
    ground, ink, faint = (
        ("#1b1f25", "#dfe3e8", "#343a43") if dark else ("#fff", "#22262b", "#e4e7eb")
    )
    text = {"labelColor": ink, "titleColor": ink, "labelFontSize": 11, "titleFontSize": 12}
    text |= {"titleFontWeight": "normal"}
    return {
        "background": ground,
        "font": "Helvetica, Arial, Liberation Sans, sans-serif",
        "view": {"stroke": None},
        "mark": {"aria": False},
        "text": {"color": ink},
        "rule": {"color": ink},
        "axis": text | {"gridColor": faint, "domainColor": GREY, "tickColor": GREY},
        "legend": text | {"orient": "bottom", "titleLimit": 320, "labelLimit": LONGEST_LABEL},
        "title": {"anchor": "start", "color": ink, "subtitleColor": ink, "offset": 12},
    }


TOGETHER = Style("#7a68c9")
"""For what belongs to a whole line-up, and to no entrant."""
