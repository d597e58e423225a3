"""What every reader yields: tables of links and of trips, with their columns and their limits."""

import dataclasses
import functools
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....core.errors import InputError
from ....core.tables import Table, column_name

MOST_LINKS = 200_000
MOST_PAIRS = 5_000_000
MOST_DEGREE = 20

ENDS = ("source", "target")
AFFINE = ("constant", "slope")
HIGHER = tuple(f"flow{degree}" for degree in range(2, MOST_DEGREE + 1))
BPR = ("free_flow", "capacity", "b", "power")
LINK_NUMBERS = (*AFFINE, *HIGHER, *BPR, "toll", "length")
LINK_TEXTS = ("directed", "type", "lanes")
DEMAND = ("origin", "destination", "demand")

_OTHER_NAMES = {
    "source": ("init_node", "initnode", "from_node", "from_node_id"),
    "target": ("term_node", "termnode", "to_node", "to_node_id"),
    "free_flow": ("freeflow", "free_flow_time", "freeflow_time", "freeflowtime"),
    "origin": ("o", "orig", "o_zone_id"),
    "destination": ("d", "dest", "d_zone_id"),
    "demand": ("trips", "volume", "flow", "ton"),
}
_NAMES = {other: name for name, others in _OTHER_NAMES.items() for other in others}

SWAPPED = "are the network and the demand swapped?"


@dataclasses.dataclass(frozen=True)
class Links:
    table: Table
    positions: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    first_through: int = 0
    """No route passes through a node with a lower number."""
    zones: int = 0
    """The nodes numbered up to this exist, even if they have no link."""
    no_capacity_closes: bool = False
    ends_only: frozenset[str] = frozenset()
    """More nodes that no route passes through."""
    zone_nodes: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    """Each zone's nodes, if the demand is between zones."""
    labels: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The node that has each label."""
    remarks: tuple[str, ...] = ()

    @property
    def has_costs(self) -> bool:
        return not {*AFFINE, "free_flow"}.isdisjoint(self.table.columns)


@dataclasses.dataclass(frozen=True)
class Trips:
    table: Table
    zones: int = 0
    """How many zones its file declares, if it does."""


@functools.lru_cache(maxsize=1024)
def link_column(heading: object) -> str:
    """'Free flow time' is free_flow, and 'Flow 2' is flow2."""
    name = re.sub(r"^flow_(?=\d+$)", "flow", column_name(heading))
    if re.fullmatch(r"flow[1-9]\d?", name) and name not in HIGHER:
        raise InputError(f"{name} is not one of flow2 to flow{MOST_DEGREE}")
    return _NAMES.get(name, name)


def demand_column(heading: object) -> str:
    name = column_name(heading)
    return _NAMES.get(name, name)


def count_of(links: int) -> str:
    return f"{links:,} link{'s' * (links != 1)}"


def node_name(node: object) -> str:
    """One name for a node, whether it comes from a graph, a DataFrame or a file."""
    if isinstance(node, tuple):
        return f"({', '.join(map(node_name, node))})"
    if isinstance(node, float | np.floating):
        return "" if math.isnan(node) else str(int(node) if node.is_integer() else node)
    name = "" if node is None else unicodedata.normalize("NFC", " ".join(str(node).split()))
    # A column of numbers is often saved as 1.0 or 1,00. With three zeros it may be a thousand.
    return re.sub(r"^(\d+)[.,]00?$", r"\1", name)


def node_names(table: Table, column: str) -> list[str]:
    cached = functools.lru_cache(maxsize=None, typed=True)(node_name)
    names = [cached(cell) for cell in table.columns[column]]
    if "" in names:
        raise table.error(names.index(""), f"the {column} is missing")
    # Names are printed, and a terminal would obey these characters.
    for name in filter(re.compile(r"[\x00-\x1f\x7f-\x9f]").search, dict.fromkeys(names)):
        raise table.error(names.index(name), f"the {column} {name!r} has a control character")
    return names
