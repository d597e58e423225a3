"""A CSV file of the routes that drivers may take."""

import itertools
import re
from pathlib import Path

import numpy as np

from ....core.csv_tables import read_table
from ....core.errors import InputError
from ....core.tables import column_name
from ..network import Network, Routes
from .columns import MOST_PAIRS, node_name

MOST_ROUTES = 64
"""For one pair."""

_MARKS = r"→|->|>", ";", ",", r"\s*-\s*|\s+"
"""What may stand between nodes. The first kind that a cell holds is the one that counts."""


def _route_column(heading: object) -> str:
    name = column_name(heading)
    return "nodes" if name in ("node_sequence", "route", "path") else name


def read_routes(path: Path, network: Network) -> Routes:
    """Each row lists a route's nodes. Repeats, and routes that no trip needs, are left out."""
    table = read_table(path, ["nodes"], [], [], MOST_PAIRS, _route_column)
    names, between = network.nodes, network.between
    ends_only = {names[node] for node in np.flatnonzero(~network.through)}
    pairs: dict[tuple[str, str], dict[tuple[int, ...], None]] = {
        (names[origin], names[destination]): {}
        for origin, destination in zip(network.origins, network.destinations, strict=True)
    }
    for row, cell in enumerate(table.columns["nodes"]):
        mark = next((each for each in _MARKS if re.search(each, cell)), _MARKS[0])
        stops = [name for name in map(node_name, re.split(mark, cell)) if name]
        if len(stops) < 2 or len(set(stops)) < len(stops):
            raise table.error(row, "a route lists two nodes or more, each once, as in 1 > 3 > 4")
        for stop in ends_only.intersection(stops[1:-1]):
            raise table.error(row, f"no route may pass through the zone {stop!r}")
        steps = list(itertools.pairwise(stops))
        for step in steps:
            if (count := len(between.get(step, ()))) != 1:
                links = f"{count} links lead" if count else "no link leads"
                raise table.error(row, f"{links} from {step[0]!r} to {step[1]!r}")
        routes = pairs.get((stops[0], stops[-1]), {})
        routes[tuple(between[step][0] for step in steps)] = None
        if len(routes) > MOST_ROUTES:
            raise table.error(row, f"a pair has up to {MOST_ROUTES} routes")
    if lacking := [pair for pair, routes in pairs.items() if not routes]:
        more = f" ({len(lacking):,} pairs have none)" * (len(lacking) > 1)
        origin, destination = lacking[0]
        raise InputError(f"{path}: it has no route from {origin!r} to {destination!r}{more}")
    return Routes.of([sorted(routes) for routes in pairs.values()])
