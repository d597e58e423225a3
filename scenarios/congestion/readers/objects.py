"""Graphs, mappings and DataFrames."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ....core.errors import InputError
from ....core.tables import Naming, Table, check_size, column_name, find_columns
from . import streets
from .columns import (
    DEMAND,
    ENDS,
    LINK_NUMBERS,
    LINK_TEXTS,
    MOST_LINKS,
    MOST_PAIRS,
    Links,
    Trips,
    demand_column,
    link_column,
    node_name,
)
from .two_way import both_ways

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

_ATTRIBUTES = frozenset({*LINK_NUMBERS, *streets.TAGS})

Attributes = Mapping[Any, Any]
Edge = tuple[str, Any, Any, Attributes]
"""Its place in the input, its source, its target and its attributes."""


def edge_links(source: str, edges: Sequence[Edge], nodes: Mapping[Any, Attributes]) -> Links:
    """From directed edges, and the nodes' attributes."""
    columns = {"source": [edge[1] for edge in edges], "target": [edge[2] for edge in edges]}
    for row, (place, _, _, attributes) in enumerate(edges):
        values = list(attributes.values())
        found = find_columns(attributes, _ATTRIBUTES, f"{source}, {place}", link_column)
        for name, index in found.items():
            if name not in columns:
                columns[name] = [None] * len(edges)
            columns[name][row] = values[index]
    positions, labels = {}, {}
    for node, attributes in nodes.items():
        if node_name(node) in positions:
            raise InputError(f"{source}: two nodes have the name {node_name(node)!r}")
        named = {column_name(key): value for key, value in attributes.items()}
        pos = named.get("pos", (named.get("x"), named.get("y")))
        positions[node_name(node)] = pos.strip("()[]!").split(",") if isinstance(pos, str) else pos
        if label := node_name(named.get("label")):
            # A label that two nodes share stands for neither.
            labels[label] = label if label in labels else node_name(node)
    links = Links(Table(source, columns, lambda row: edges[row][0]), positions, labels=labels)
    is_streets = "highway" in columns and not links.has_costs
    return streets.with_street_costs(links) if is_streets else links


def graph_links(graph: "nx.Graph[Any]") -> Links:
    check_size(graph.number_of_edges(), MOST_LINKS, "links", "the graph")
    # networkx keeps the defaults of a GraphML file apart from the edges.
    defaults = graph.graph.get("edge_default", {})
    edges: list[Edge] = []
    for tail, head, attributes in graph.edges(data=True):
        place = f"edge from {tail!r} to {head!r}"
        edges.append((place, tail, head, defaults | attributes))
        if not graph.is_directed():
            edges.append((place, head, tail, defaults | attributes))
    return edge_links("the graph", edges, dict(graph.nodes(data=True)))


def mapping_trips(trips: Mapping[Any, Any]) -> Trips:
    check_size(len(trips), MOST_PAIRS, "pairs", "the demand")
    pairs = list(trips)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"the demand: each key must be (origin, destination), not {pair!r}")
    columns = {
        "origin": [pair[0] for pair in pairs],
        "destination": [pair[1] for pair in pairs],
        "demand": list(trips.values()),
    }
    return Trips(Table("the demand", columns, lambda row: f"pair {pairs[row]!r}"))


def frame_links(frame: "pd.DataFrame") -> Links:
    check_size(len(frame), MOST_LINKS, "links", "the links")
    optional = (*LINK_NUMBERS, *LINK_TEXTS)
    return Links(both_ways(_table(frame, "the links", ENDS, optional, link_column)))


def frame_trips(frame: "pd.DataFrame") -> Trips:
    """A row for each pair, or a square table whose index has the origins."""
    if len(frame) > 1 and sorted(map(node_name, frame.index)) == sorted(map(node_name, frame)):
        check_size(frame.size, MOST_PAIRS, "pairs", "the demand")
        pairs = itertools.product(frame.index, frame.columns)
        return mapping_trips(dict(zip(pairs, frame.fillna(0).to_numpy().flat, strict=True)))
    check_size(len(frame), MOST_PAIRS, "pairs", "the demand")
    return Trips(_table(frame, "the demand", DEMAND, (), demand_column))


def _table(
    frame: "pd.DataFrame",
    source: str,
    needed: Sequence[str],
    optional: Sequence[str],
    name_of: Naming,
) -> Table:
    found = find_columns(frame.columns, [*needed, *optional], source, name_of)
    if missing := [name for name in needed if name not in found]:
        wanted = f"a DataFrame needs the columns {', '.join(needed)}"
        raise InputError(f"{source}: {wanted}, but this lacks {', '.join(missing)}")
    columns = {
        name: frame.iloc[:, index].to_numpy(object, na_value=math.nan).tolist()
        for name, index in found.items()
    }
    return Table(source, columns, lambda row: f"row {frame.index[row]}")
