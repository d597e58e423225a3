"""The one way from tables of cells to a checked network."""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ....core.errors import InputError, unknown
from ....core.tables import Table, check_size
from ...compiled import Floats, Floats2, Ints
from ..costs import Costs
from ..network import Network
from .columns import AFFINE, BPR, ENDS, HIGHER, MOST_LINKS, MOST_PAIRS, Links, Trips, node_names
from .input_warnings import dead_ends, refuse_misspelt, remarks, unused_columns
from .reach import reachable

_FORMS = "constant and slope, or free_flow, capacity, b and power"


def checked_network(name: str, links: Links, given: Trips, factors: Mapping[str, float]) -> Network:
    """`factors` gives the cost of one unit of some columns, such as the toll."""
    table, trips = links.table, given.table
    check_size(len(table), MOST_LINKS, "links", table.source)
    if not len(table):
        raise InputError(f"{table.source}: it has no links")
    sources, targets = (node_names(table, end) for end in ENDS)
    nodes = tuple(sorted({*sources, *targets}, key=_natural))
    index = {node: number for number, node in enumerate(nodes)}
    tails, heads = (np.array([index[n] for n in ends], np.int32) for ends in (sources, targets))
    through = np.array([not (n.isdecimal() and float(n) < links.first_through) for n in nodes])
    through &= np.array([node not in links.ends_only for node in nodes])
    costs, is_open = checked_costs(links, factors)

    demand = checked_demand(trips)
    origin_names, destination_names = node_names(trips, "origin"), node_names(trips, "destination")
    within = np.array(origin_names, object) == np.array(destination_names, object)
    for row in np.flatnonzero(within).tolist():
        within[row] = origin_names[row].isdecimal() and 0 < float(origin_names[row]) <= links.zones
    needed = (demand > 0) & ~within
    origins = _look_up(origin_names, index, needed, trips)
    destinations = _look_up(destination_names, index, needed, trips)
    within |= origins == destinations
    rows = np.flatnonzero(needed & ~within)
    if not len(rows):
        raise InputError(f"{trips.source}: it has no trips between two different nodes")

    refuse_misspelt(table, nodes, tails, heads, np.union1d(origins, destinations))
    tails, heads = tails[is_open], heads[is_open]
    lost = rows[~reachable(tails, heads, through, origins[rows], destinations[rows])]
    if len(lost):
        row = int(lost[0])
        cause = f"no route leads from {origin_names[row]!r} to {destination_names[row]!r}"
        if links.ends_only:
            cause += " that avoids other zones' centroids"
        elif not through.all():
            cause += f" that avoids nodes below <FIRST THRU NODE> {links.first_through}"
        if not is_open.all():
            closed = table.place(int(is_open.argmin()))
            cause += f"; {table.source} has closed links, the first at {closed}"
        if len(lost) > 1:
            cause += f" ({len(lost):,} pairs have no route)"
        raise trips.error(row, cause)
    check_range(table, costs, is_open, demand.sum())

    # Sorting by the trips too makes a repeated pair's sum the same in any order of rows.
    rows = rows[np.lexsort((demand[rows], destinations[rows], origins[rows]))]
    pairs = origins[rows].astype(np.int64) * len(nodes) + destinations[rows]
    firsts = np.unique(pairs, return_index=True)[1]
    unused = dead_ends(tails, heads, np.union1d(origins[rows], destinations[rows]))
    tolls = _surcharge(table, "toll", factors["toll"])[is_open]
    network = Network(
        name=name,
        nodes=nodes,
        through=through,
        tails=tails,
        heads=heads,
        costs=Costs(*(each[is_open] for each in dataclasses.astuple(costs))),
        origins=origins[rows[firsts]],
        destinations=destinations[rows[firsts]],
        demand=np.add.reduceat(demand[rows], firsts),
        within_zones=math.fsum(demand[within]),
        positions=_positions(links, nodes),
        capacities=_amounts(table, "capacity")[is_open],
        remarks=(
            *links.remarks,
            *remarks(links, given, is_open, [nodes[node] for node in unused]),
            *unused_columns(table, factors),
        ),
    )
    # The costs hold the tolls already.
    return dataclasses.replace(network, tolls=network.with_tolls(tolls).tolls)


def checked_demand(trips: Table) -> Floats:
    check_size(len(trips), MOST_PAIRS, "pairs", trips.source)
    demand = _amounts(trips, "demand")
    trips.refuse(np.isnan(demand), "the demand is missing")
    trips.refuse(demand > 1e15, "the demand is above 1e15, which is the limit")
    return demand


@np.errstate(over="ignore", invalid="ignore")  # check_range reports what overflows.
def checked_costs(links: Links, factors: Mapping[str, float]) -> tuple[Costs, NDArray[np.bool_]]:
    """Every link's cost, and whether it is open. Each link may have its own form of cost."""
    table = links.table
    terms = [*AFFINE, *HIGHER]
    while terms[-1] not in (*table.columns, "slope"):
        terms.pop()
    values = {column: _amounts(table, column) for column in (*terms, *BPR)}
    given = {column: ~np.isnan(each) for column, each in values.items()}
    is_polynomial = np.any([given[column] for column in terms], axis=0)
    # A capacity alone is no sign of a BPR cost: graphs often carry one for other uses.
    is_bpr = given["free_flow"] | given["b"] | given["power"]
    table.refuse(is_polynomial & is_bpr, f"it has two costs; give {_FORMS}")
    table.refuse(~is_polynomial & ~is_bpr, f"the cost is missing; give {_FORMS}")
    for form, rows in ((AFFINE, is_polynomial), (BPR, is_bpr)):
        if absent := [column for column in form if column not in table.columns]:
            table.refuse(rows, _missing(absent, "; no link has such a column"))
        for column in form:
            table.refuse(rows & ~given[column], _missing([column]))

    values = {column: np.where(given[column], each, 0.0) for column, each in values.items()}
    free_flow, capacity, b, power = (values[column] for column in BPR)
    jammed = (capacity == 0) & (free_flow > 0) & (b > 0) & (power > 0)
    closed = np.isinf(free_flow) | np.isinf(values["constant"])
    if not links.no_capacity_closes:
        table.refuse(jammed & ~closed, "capacity is 0; to close a link, set free_flow to inf")
    is_open = ~(closed | jammed)

    extra = sum(_surcharge(table, column, factor) for column, factor in factors.items())
    bpr = Costs.bpr(free_flow, capacity, b, power)
    coefficients = np.column_stack([values[column] for column in terms])
    degree = np.flatnonzero(coefficients.any(axis=0)).max(initial=1)
    costs = Costs.polynomial(coefficients[:, : degree + 1].tolist())
    costs.coefficient[is_bpr, :1] = bpr.coefficient[is_bpr]
    costs.power[is_bpr, :1] = bpr.power[is_bpr]
    constant = costs.constant + bpr.constant + extra
    return dataclasses.replace(costs, constant=constant, capacity=bpr.capacity), is_open


def _surcharge(table: Table, column: str, factor: float) -> Floats:
    if not factor:
        return np.zeros(len(table))
    if column not in table.columns:
        raise InputError(f"{table.source}: a factor is set for {column}, but no link has one")
    return factor * np.nan_to_num(_amounts(table, column))


def _missing(columns: list[str], more: str = "") -> str:
    usual = "; the usual values are b = 0.15 and power = 4" * bool({"b", "power"} & {*columns})
    return f"{' and '.join(columns)} {'are' if columns[1:] else 'is'} missing{more}{usual}"


@np.errstate(all="ignore")
def check_range(table: Table, costs: Costs, is_open: NDArray[np.bool_], trips: float) -> None:
    """No flow may take a cost beyond what a float holds."""
    terms = costs.coefficient * (trips / costs.capacity[:, None]) ** costs.power
    most = (costs.constant + terms.sum(axis=1)) * trips
    table.refuse(is_open & ~(most < 1e300), f"the cost overflows with all {trips:,g} trips on it")


def _amounts(table: Table, column: str) -> Floats:
    numbers = table.numbers(column)
    falls = column in ("slope", *HIGHER, "b", "power")
    why = ", so the cost would fall with load" if falls else ""
    table.refuse(numbers < 0, f"{column} is negative{why}")
    if column not in ("free_flow", "constant", "capacity"):
        table.refuse(np.isinf(numbers), f"{column} is infinite")
    if column == "capacity":
        return np.minimum(numbers, np.finfo(np.float64).max)
    return numbers


def _natural(node: str) -> tuple[float, str]:
    """Numbered nodes come first, in the order of their numbers."""
    return (float(node) if node.isdecimal() else math.inf), node


def _look_up(
    names: list[str], index: Mapping[str, int], needed: NDArray[np.bool_], trips: Table
) -> Ints:
    """Each name's node. Letter case is ignored where that leaves one node."""
    folded: dict[str, int] = {}
    for node, number in index.items():
        folded[node.casefold()] = -1 if node.casefold() in folded else number
    known = {name: index.get(name, folded.get(name.casefold(), -1)) for name in set(names)}
    found = np.array([known[name] for name in names], np.int32)
    for row in np.flatnonzero(needed & (found < 0))[:1]:
        hint = unknown("node", names[row], index)
        short = len(hint) < 200 and not names[row].isdecimal() and hint.isprintable()
        raise trips.error(
            int(row), hint if short else f"unknown node {names[row]!r}: no link has it"
        )
    return found


def _positions(links: Links, nodes: tuple[str, ...]) -> Floats2 | None:
    """They serve only the map, so ones that can't be used are no reason to stop."""
    try:
        positions = np.array([links.positions[node] for node in nodes], np.float64)
    except (KeyError, TypeError, ValueError):
        return None
    usable = positions.shape == (len(nodes), 2) and np.isfinite(positions).all()
    return positions if usable and np.ptp(positions, axis=0).any() else None
