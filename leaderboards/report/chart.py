"""One chart, as a Vega-Lite specification that the page, notebooks and image files all share."""

import dataclasses
import os
import textwrap
from pathlib import Path

from ...core.errors import InputError
from .converter import convert, to_svg
from .specs import Spec, safe_title, shown
from .styles import theme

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
            "text": [*map(safe_title, textwrap.wrap(shown(self.title), width // 7))],
            "subtitle": [*map(safe_title, textwrap.wrap(shown(self.reading), width // 5))],
        }
        whole = self.spec | {"width": width, "config": theme("light"), "padding": 12}
        return whole | ({"title": title} if titled else {})

    def svg(self, width: int = 520, titled: bool = True) -> str:
        return to_svg(self.figure(width, titled))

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
            content = convert("svg_to_png", svg, 3) if kind == "png" else convert("svg_to_pdf", svg)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        except OSError as error:
            raise InputError(f"{file}: can't write it: {error.strerror}") from None
        return file

    def _repr_svg_(self) -> str:
        return self.svg()
