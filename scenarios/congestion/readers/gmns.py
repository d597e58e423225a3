"""The General Modeling Network Specification: link.csv, with node.csv and config.csv beside it."""

import dataclasses
import re
from pathlib import Path

import numpy as np

from ....core.csv_tables import read_table
from ....core.errors import InputError, unknown
from ....core.tables import Table
from ...compiled import Floats
from .columns import MOST_LINKS, Links, node_name, node_names
from .streets import KM_IN_A_MILE, USUAL_B, USUAL_POWER, assumptions, usual_values

_VDF = [f"vdf_{name}{period}" for name in ("fftt", "cap", "alpha", "beta") for period in ("1", "")]
NUMBERS = ("free_speed", *_VDF)
_KINDS = ("facility_type", "link_type_name")
TEXTS = ("allowed_uses", *_KINDS)

_KILOMETRES = {
    "long_length": {
        **dict.fromkeys(("km", "kilometer", "kilometre"), 1.0),
        **dict.fromkeys(("m", "meter", "metre"), 0.001),
        **dict.fromkeys(("mi", "mile"), KM_IN_A_MILE),
        **dict.fromkeys(("ft", "foot", "feet"), KM_IN_A_MILE / 5280),
    },
    "speed": {"kph": 1.0, "kmh": 1.0, "kmph": 1.0, "km/h": 1.0, "mph": KM_IN_A_MILE},
}
_NO_CARS = {"walk", "bike", "bus", "transit", "rail", "railway", "aeroway"}


def beside(path: Path, name: str) -> Path | None:
    """A file in the same folder, in any letter case."""
    return min((each for each in path.parent.glob("*") if each.name.lower() == name), default=None)


@np.errstate(all="ignore")  # The checks report what is out of range.
def with_gmns_costs(links: Links, path: Path) -> Links:
    """BPR costs in minutes. The first period's VDF_ columns count before the others."""
    table = links.table
    remarks: list[str] = []
    given = {name: table.numbers(name) for name in ("lanes", "capacity")}
    given["speed"], is_osm = table.numbers("free_speed"), "osm_way_id" in table.headings
    time, capacity, b, power = (
        _first(table.numbers(first), table.numbers(only))
        for first, only in zip(_VDF[::2], _VDF[1::2], strict=True)
    )
    if is_osm and (kind := next((each for each in _KINDS if each in table.columns), None)):
        needed = {"speed": np.isnan(time), "lanes": np.isnan(capacity)}
        needed["capacity"] = needed["lanes"]
        remarks += assumptions({name: given[name][rows] for name, rows in needed.items()})
        given = {
            name: _first(given[name], each) for name, each in usual_values(table, kind).items()
        }
    if np.isnan(time).any():
        scale, remark = _length_over_speed(path, is_osm)
        length = table.numbers("length")
        time = _first(time, np.where(length == 0, 0, 60 * scale * length / given["speed"]))
        remarks.append(f"Costs are minutes, from length and free_speed, {remark}.")
    for row, uses in enumerate(table.columns.get("allowed_uses", ())):
        if (words := set(re.findall(r"\w+", uses.casefold()))) and words <= _NO_CARS:
            time[row], capacity[row] = np.inf, 0
    table.refuse(np.isnan(time), "it needs a length and a free_speed, or a VDF_fftt1")
    costs = {
        "free_flow": time,
        "capacity": _first(capacity, given["capacity"] * _first(given["lanes"], 1.0)),
        "b": _first(b, _first(table.numbers("b"), USUAL_B)),
        "power": _first(power, _first(table.numbers("power"), USUAL_POWER)),
        "lanes": np.ones(len(table)),
    }
    table = table.having(**{name: values.tolist() for name, values in costs.items()})
    return dataclasses.replace(links, table=table, no_capacity_closes=True, remarks=tuple(remarks))


def with_gmns_nodes(links: Links, path: Path) -> Links:
    """With the positions, zones and centroids of node.csv, if there is one."""
    if not (file := beside(path, "node.csv")):
        return links
    place, texts = ("x_coord", "y_coord"), ("zone_id", "node_type")
    table = read_table(file, ["node_id"], [], [], 2 * MOST_LINKS, texts=[*place, *texts])
    if not len(table):
        raise InputError(f"{file}: it has no nodes")
    nodes, empty = node_names(table, "node_id"), [""] * len(table)
    x, y, zones, kinds = (table.columns.get(name, empty) for name in (*place, *texts))
    zone_nodes: dict[str, list[str]] = {}
    for node, zone in zip(nodes, map(node_name, zones), strict=True):
        zone_nodes.setdefault(zone, []).append(node)
    zone_nodes.pop("", None)
    points = ([each.replace(",", ".") for each in point] for point in zip(x, y, strict=True))
    return dataclasses.replace(
        links,
        positions=dict(zip(nodes, points, strict=True)),
        zone_nodes=zone_nodes,
        ends_only=frozenset(
            n for n, k in zip(nodes, kinds, strict=True) if k.lower() == "centroid"
        ),
    )


def _first(values: Floats, otherwise: Floats | float) -> Floats:
    return np.where(np.isnan(values), otherwise, values)


def _length_over_speed(path: Path, is_osm: bool) -> tuple[float, str]:
    """The hours that one unit of length takes at one unit of speed, and how that is known."""
    if config := beside(path, "config.csv"):
        table = read_table(config, list(_KILOMETRES), [], [], MOST_LINKS)
        if not len(table):
            raise InputError(f"{config}: it names no units")
        return _unit(table, "long_length") / _unit(table, "speed"), "in the units of config.csv"
    if is_osm:
        return 0.001, "in metres and km/h, as osm2gmns writes them"
    return 1.0, "in miles and mph or km and km/h; a config.csv can name other units"


def _unit(config: Table, column: str) -> float:
    name = config.columns[column][0].lower().removesuffix("s")
    if name not in _KILOMETRES[column]:
        raise config.error(0, unknown("unit", config.columns[column][0], _KILOMETRES[column]))
    return _KILOMETRES[column][name]
