"""Each feature's CPU time at its usual size and at ten times that, in Python and as a command.

The peer is the feature itself: a ratio well above 10 means that it grows faster than its job. A
command's time also holds its imports and the files that it writes, such as the report.
"""

from collections.abc import Iterator

from . import environments, networks, play, plugins, studies
from .timing import command_seconds, python_seconds

FEATURES = {
    name: feature
    for group in (play, plugins, networks, studies, environments)
    for name, feature in group.FEATURES.items()
}


def compare(*words: str) -> Iterator[str]:
    """A row for each feature or, given some words, for each whose name has one of them."""
    yield f"{'':42}{'Python':>23}{'Command':>23}"
    yield f"{'CPU seconds (what grows)':42}" + f"{'usual':>8}{'× 10':>8}{'ratio':>7}" * 2
    command_seconds(next(iter(FEATURES.values())), 1)  # The first report fills a cache.
    for name, feature in FEATURES.items():
        if not words or any(word in name for word in words):
            python_seconds(feature, 1)  # Imports and compiling are not the feature's own time.
            ways = (python_seconds, command_seconds)
            yield f"{name:42}" + "".join(_cells(way(feature, 1), way(feature, 10)) for way in ways)


def _cells(usual: float | None, large: float | None) -> str:
    return f"{usual:8.3f}{large:8.3f}{large / usual:7.1f}" if usual and large else ""
