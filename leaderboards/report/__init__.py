"""The HTML report and its charts. `lines` and `heatmap` draw any other data in the same style."""

from .chart import Chart
from .gallery import Gallery
from .heatmaps import heatmap
from .line_charts import Line, lines

__all__ = ["Chart", "Gallery", "Line", "heatmap", "lines"]
