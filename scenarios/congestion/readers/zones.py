"""Demand that names zones or labels, turned into demand between nodes."""

import contextlib
import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....core.tables import Table
from .columns import AFFINE, BPR, DEMAND, ENDS, Links, Trips, node_names


def between_nodes(links: Links, trips: Trips) -> tuple[Links, Trips]:
    if not (len(trips.table) and (links.zone_nodes or links.labels)):
        return links, trips
    ends = {end: node_names(trips.table, end) for end in DEMAND[:2]}
    travels = (trips.table.numbers("demand") > 0).tolist()
    named = {name for names in ends.values() for name in itertools.compress(names, travels)}
    nodes: Mapping[str, str] = links.labels
    if links.zone_nodes:
        for names in ends.values():
            unknown = np.array([name not in links.zone_nodes for name in names]) & travels
            for row in np.flatnonzero(unknown)[:1].tolist():
                raise trips.table.error(row, f"no node of node.csv has the zone {names[row]!r}")
        links, nodes = _with_centroids(links, sorted(named))
    elif named <= {name for end in ENDS for name in node_names(links.table, end)}:
        if named <= nodes.keys() and any(nodes[name] != name for name in named):
            remark = "The demand is read by the nodes' ids, though it also fits their labels."
            links = dataclasses.replace(links, remarks=(*links.remarks, remark))
        return links, trips
    renamed = {end: [nodes.get(name, name) for name in names] for end, names in ends.items()}
    return links, dataclasses.replace(trips, table=trips.table.having(**renamed))


def _with_centroids(links: Links, zones: list[str]) -> tuple[Links, dict[str, str]]:
    """A zone of several nodes gets one of its own, with a free link to and from each."""
    table, nodes, positions = links.table, {}, dict(links.positions)
    on_roads = {name for end in ENDS for name in node_names(table, end)}
    connectors: list[tuple[str, str]] = []
    for zone in zones:
        own = [node for node in links.zone_nodes[zone] if node in on_roads]
        nodes[zone] = centroid = own[0] if len(own) == 1 else f"zone {zone}"
        if len(own) > 1:
            connectors += [pair for node in own for pair in ((centroid, node), (node, centroid))]
            with contextlib.suppress(ValueError):
                positions[centroid] = np.array([positions[node] for node in own], float).mean(0)
    free = BPR if "free_flow" in table.columns else AFFINE
    added: dict[str, list[Any]] = {
        name: [0 if name in free else None] * len(connectors) for name in table.columns
    }
    more = added | {end: [pair[at] for pair in connectors] for at, end in enumerate(ENDS)}
    joined = Table(
        table.source,
        {name: [*cells, *more[name]] for name, cells in table.columns.items()},
        lambda row: table.place(row) if row < len(table) else "a zone's connector",
    )
    ends_only = links.ends_only | (set(nodes.values()) - on_roads)
    return dataclasses.replace(links, table=joined, positions=positions, ends_only=ends_only), nodes
