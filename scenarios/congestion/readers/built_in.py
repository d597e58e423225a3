"""The networks that need no file."""

import itertools
import random
import re

from ....core.errors import InputError, unknown
from .columns import Links, Trips
from .objects import Edge, edge_links, mapping_trips

NAMES = ("pigou", "braess", "braess-closed", "grid")
_LARGEST_GRID = 100


def built_in(name: str) -> tuple[Links, Trips]:
    """By a name in lower case, with no spaces."""
    if name == "pigou":
        links = [("start", "end", 1, 0.0), ("start", "end", 0, 1 / 1000)]
        return _affine(name, links, {"start": (0, 0), "end": (2, 0)}, 1000)
    if name in ("braess", "braess-closed"):
        links = [
            ("start", "north", 0, 1 / 100),
            ("north", "end", 45, 0),
            ("start", "south", 45, 0),
            ("south", "end", 0, 1 / 100),
        ]
        if name == "braess":
            links.append(("north", "south", 0, 0))
        places = {"start": (0, 0), "north": (2, 1), "south": (2, -1), "end": (4, 0)}
        return _affine(name, links, places, 4000)
    if name == "grid" or name.startswith("grid("):
        given = re.fullmatch(r"grid(?:\((\d{1,3})(?:,(\d{1,18}))?\))?", name)
        if not given or not 2 <= int(given[1] or 5) <= _LARGEST_GRID:
            forms = f"grid(size) or grid(size,seed), with a size from 2 to {_LARGEST_GRID}"
            raise InputError(f"can't read the network {name!r}; write {forms}")
        return _grid(int(given[1] or 5), int(given[2] or 0))
    files = [".tntp", ".csv", ".graphml"]
    raise InputError(f"{unknown('network', name, NAMES)} (a file ends in {', '.join(files)})")


def _affine(
    name: str,
    links: list[tuple[str, str, int, float]],
    places: dict[str, tuple[int, int]],
    trips: int,
) -> tuple[Links, Trips]:
    edges = [
        (f"link {number}", tail, head, {"constant": constant, "slope": slope})
        for number, (tail, head, constant, slope) in enumerate(links)
    ]
    nodes = {node: {"pos": place} for node, place in places.items()}
    return edge_links(name, edges, nodes), mapping_trips({("start", "end"): trips})


def _grid(size: int, seed: int) -> tuple[Links, Trips]:
    """A square city, with crossings numbered row by row from 1, and trips across town."""
    # Python promises the same numbers in every version only for random() itself.
    draw = random.Random(seed).random
    places = {1 + x + size * y: (x, y) for y, x in itertools.product(range(size), repeat=2)}
    edges: list[Edge] = []
    for node, (x, y) in places.items():
        for neighbour, inside in ((node + 1, x + 1 < size), (node + size, y + 1 < size)):
            if inside:
                minutes = round(1 + 4 * draw(), 1)
                # Trips grow longer with the city, so its streets grow wider.
                capacity = size * (12 + int(24 * draw()))
                street = {"free_flow": minutes, "capacity": capacity, "b": 0.15, "power": 4}
                street["length"] = 1
                for tail, head in ((node, neighbour), (neighbour, node)):
                    edges.append((f"link {len(edges)}", tail, head, street))
    trips: dict[tuple[int, int], int] = {}
    while len(trips) < min(2 * size**2, size**4 // 4):
        origin, destination = (1 + int(draw() * size**2) for _ in range(2))
        blocks = sum(abs(a - b) for a, b in zip(places[origin], places[destination], strict=True))
        if blocks >= max(2, 0.6 * size):
            trips[origin, destination] = 2 * (12 + int(25 * draw()))
    nodes = {node: {"pos": place} for node, place in places.items()}
    return edge_links("grid", edges, nodes), mapping_trips(trips)
