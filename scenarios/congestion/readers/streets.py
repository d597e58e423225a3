"""Times and capacities for streets from OpenStreetMap, where most have neither."""

import dataclasses
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....core.tables import Table
from ...compiled import Floats
from .columns import Links, count_of

TAGS = ("highway", "maxspeed", "speed_kph", "lanes", "oneway")
KM_IN_A_MILE = 1.609344
USUAL_B, USUAL_POWER = 0.15, 4.0


class Road(NamedTuple):
    speed: float
    """In km/h."""
    lanes: float
    """Each way."""
    capacity: float
    """In vehicles an hour, on each lane."""


ROADS = {
    "motorway": Road(110, 2, 2000),
    "trunk": Road(80, 2, 1800),
    "primary": Road(60, 1, 1500),
    "secondary": Road(50, 1, 1200),
    "tertiary": Road(40, 1, 900),
    "other": Road(30, 1, 600),
}


def usual_values(table: Table, column: str) -> dict[str, Floats]:
    """Each link's speed, lanes and capacity by its kind of road: the least, if it has several."""
    roads = []
    for cell in table.columns[column]:
        kinds = re.findall(r"[a-z_]+", str(cell).casefold().replace("_link", "")) or ["other"]
        roads.append(min(ROADS.get(kind, ROADS["other"]) for kind in kinds))
    return dict(zip(Road._fields, np.reshape(roads, (-1, 3)).T.astype(np.float64), strict=True))


def assumptions(unknown: dict[str, Floats]) -> Iterator[str]:
    """A remark on the values that are NaN, which the kind of road stands in for."""
    counts = {name: int(np.isnan(values).sum()) for name, values in unknown.items()}
    if parts := [f"the {name} of {count_of(n)}" for name, n in counts.items() if n]:
        yield f"Assumed from the kind of road: {', '.join(parts)}."


def with_street_costs(links: Links) -> Links:
    """BPR costs in minutes, from OSMnx's tags and lengths in metres."""
    table, usual = links.table, usual_values(links.table, "highway")
    speed = np.where(np.isnan(added := _tag(table, "speed_kph")), _tag(table, "maxspeed"), added)
    # A two-way street's tag counts the lanes of both ways.
    one_way = [str(cell).casefold() for cell in table.columns.get("oneway", [""] * len(table))]
    ways = np.where(np.isin(one_way, ["true", "yes", "1", "-1"]), 1, 2)
    lanes = (_tag(table, "lanes") / ways).clip(min=1)
    capacity, length = table.numbers("capacity"), table.numbers("length")
    table.refuse(np.isnan(length), "the length is missing")
    assumed = usual["capacity"] * np.where(np.isnan(lanes), usual["lanes"], lanes)
    costs = {
        "free_flow": 0.06 * length / np.where(np.isnan(speed), usual["speed"], speed),
        "capacity": np.where(np.isnan(capacity), assumed, capacity),
        "b": np.full(len(table), USUAL_B),
        "power": np.full(len(table), USUAL_POWER),
        "lanes": np.ones(len(table)),
    }
    remarks = (
        "Costs are minutes, from the streets' lengths and speeds. Demand is in vehicles an hour.",
        *assumptions({"speed": speed, "lanes": lanes, "capacity": capacity}),
    )
    table = table.having(**{name: values.tolist() for name, values in costs.items()})
    return dataclasses.replace(links, table=table, remarks=remarks)


def _tag(table: Table, name: str) -> Floats:
    """The mean of the positive numbers in cells such as 50, "30 mph" and ["2", "3"], or NaN."""
    values = np.full(len(table), np.nan)
    for row, cell in enumerate(table.columns.get(name, ())):
        found = re.findall(r"(\d{1,9}(?:\.\d+)?)\s*(mph)?", str(cell))
        numbers = [float(n) * (KM_IN_A_MILE if mph else 1) for n, mph in found if float(n)]
        values[row] = sum(numbers) / len(numbers) if numbers else np.nan
    return values
