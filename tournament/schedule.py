"""Who meets whom."""

import itertools
from collections.abc import Iterable

LineUp = tuple[str, ...]
"""The names of the entrants in a match, sorted."""


def round_robin(names: Iterable[str], seats: int, self_play: bool) -> list[LineUp]:
    """Every line-up, in their canonical order."""
    names = sorted(names)
    mirrors = [(name,) * seats for name in names] if self_play else []
    return sorted({*itertools.combinations(names, seats), *mirrors})


def label(line_up: LineUp) -> str:
    return " vs ".join(line_up)
