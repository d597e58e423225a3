"""Picks the reader for each kind of input."""

import dataclasses
import math
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ....core.errors import InputError
from ..network import Network
from . import gmns, graphml, objects, spreadsheets, tntp
from .built_in import built_in
from .checks import checked_network
from .columns import SWAPPED, Links, Trips
from .zones import between_nodes

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

NetworkSource: TypeAlias = "str | os.PathLike[str] | nx.Graph[Any] | pd.DataFrame"
DemandSource: TypeAlias = "str | os.PathLike[str] | Mapping[Any, float] | pd.DataFrame"

_LINKS = {".tntp": tntp.read_links, ".csv": spreadsheets.read_links, ".graphml": graphml.read_links}
_TRIPS = {".tntp": tntp.read_trips, ".csv": spreadsheets.read_trips}


def read_network(
    network: NetworkSource,
    demand: "DemandSource | None" = None,
    toll_factor: float = 0.0,
    distance_factor: float = 0.0,
    folder: Path = Path(),
    first_through_node: int | None = None,
) -> Network:
    """Read and check a network and its demand.

    Args:
        network: A built-in's name, a .tntp, .csv or .graphml file, a GMNS folder, a networkx
            graph or a DataFrame of links.
        demand: A .tntp or .csv file, a mapping {(origin, destination): trips}, or a DataFrame
            with the columns origin, destination and demand. It replaces a built-in's own.
        toll_factor: The cost of one unit of a link's toll.
        distance_factor: The cost of one unit of a link's length.
        folder: What the paths are relative to.
        first_through_node: No route passes through a node with a lower number.

    Raises:
        InputError: With the file, the line and the cause.
    """
    for key, factor in (("toll_factor", toll_factor), ("distance_factor", distance_factor)):
        if not (isinstance(factor, numbers.Real) and 0 <= factor < math.inf):
            raise InputError(f"{key} must be a number from 0 up, not {factor!r}")
    name, links, trips = _links(network, Path(folder))
    if demand is None and trips is None and isinstance(network, str | os.PathLike):
        file = gmns_links(Path(folder) / Path(network).expanduser())
        demand = file and gmns.beside(file.absolute(), "demand.csv")
    if demand is not None:
        trips = _trips(demand, Path(folder))
    if trips is None:
        raise InputError(f"{links.table.source}: it has no trips of its own, so give a demand too")
    if first_through_node is not None:
        links = dataclasses.replace(links, first_through=first_through_node)
    links, trips = between_nodes(links, trips)
    return checked_network(name, links, trips, {"toll": toll_factor, "length": distance_factor})


def gmns_links(folder: Path) -> Path | None:
    """The link.csv of a GMNS folder, if that is one."""
    return gmns.beside(folder / "link.csv", "link.csv")


def _links(network: NetworkSource, folder: Path) -> tuple[str, Links, Trips | None]:
    if isinstance(network, str | os.PathLike):
        path = folder / Path(network).expanduser()
        if file := gmns_links(path):
            return path.resolve().name, spreadsheets.read_links(file), None
        if not Path(network).suffix:
            name = "".join(os.fspath(network).lower().split())
            return name, *built_in(name)
        if path.suffix.lower() not in _LINKS:
            raise InputError(f"{path}: a network file's name ends in .tntp, .csv or .graphml")
        return path.stem, _LINKS[path.suffix.lower()](path), None

    import networkx as nx
    import pandas as pd

    if isinstance(network, pd.DataFrame):
        return "links", objects.frame_links(network), None
    if not isinstance(network, nx.Graph):
        kind = type(network).__name__
        raise InputError(f"a network is a name, a path, a graph or a DataFrame, not a {kind}")
    return str(network.name or "graph"), objects.graph_links(network), None


def _trips(demand: DemandSource, folder: Path) -> Trips:
    if isinstance(demand, str | os.PathLike):
        path = folder / Path(demand).expanduser()
        if path.suffix.lower() not in _TRIPS:
            hint = f"; {SWAPPED}" if path.suffix.lower() in _LINKS else ""
            raise InputError(f"{path}: a demand file's name ends in .tntp or .csv{hint}")
        return _TRIPS[path.suffix.lower()](path)
    if isinstance(demand, Mapping):
        return objects.mapping_trips(demand)

    import pandas as pd

    if not isinstance(demand, pd.DataFrame):
        kind = type(demand).__name__
        raise InputError(f"a demand is a path, a mapping or a DataFrame, not a {kind}")
    return objects.frame_trips(demand)
