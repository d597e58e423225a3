"""`python -m outbid`."""

from .cli import launch

launch()
