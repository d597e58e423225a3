"""Games in the explicit form of Chen and Lu: resources, and routes that are sets of them."""

import reprlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ....core.errors import InputError
from ....core.tables import Table, check_size
from ..network import Network, Routes
from .checks import check_range, checked_costs, checked_demand
from .columns import AFFINE, HIGHER, MOST_DEGREE, MOST_LINKS, Links

Route = Collection[Any]


def resource_game(
    costs: Sequence[Sequence[float]] | Mapping[Any, Sequence[float]],
    routes: Sequence[Route] | Sequence[Sequence[Route]],
    demand: float | Sequence[float] = 1.0,
) -> Network:
    """A game whose players choose among given sets of resources.

    Args:
        costs: For each resource, a polynomial in its flow, with coefficients from the constant
            up. Resources are numbered from 0, or named by the keys of a mapping.
        routes: The sets of resources that a player may choose. For several groups of players,
            a list of such routes for each group.
        demand: Each group's total flow: one number for all, or one for each.
    """
    named = dict(costs if isinstance(costs, Mapping) else enumerate(_items(costs, "costs")))
    table = _cost_table(named)
    checked, is_open = checked_costs(Links(table), {})
    table.refuse(~is_open, "constant is infinite")

    index = {name: number for number, name in enumerate(named)}
    given = _items(routes, "routes")
    inner = next(iter(_items(given[0], "route 0")))
    several = _is_list(inner) and not (isinstance(inner, tuple) and inner in index)
    groups = [
        [
            _route(route, index, f"group {group}, " * several + f"route {number}")
            for number, route in enumerate(_items(choices, f"group {group}"))
        ]
        for group, choices in enumerate(given if several else [given])
    ]

    flows = _items(demand, "demand") if _is_list(demand) else [demand] * len(groups)
    if len(flows) != len(groups):
        raise InputError(f"demand: it has {len(flows)} numbers, for {len(groups)} groups of routes")
    trips = Table("demand", {"demand": flows}, lambda row: f"group {row}")
    amounts = checked_demand(trips)
    trips.refuse(amounts == 0, "the demand is 0")
    check_range(table, checked, is_open, amounts.sum())
    return Network(
        name="resources",
        nodes=(*(f"group {group}" for group in range(len(groups))), "end"),
        through=np.ones(len(groups) + 1, np.bool_),
        tails=np.zeros(len(named), np.int32),
        heads=np.full(len(named), len(groups), np.int32),
        costs=checked,
        origins=np.arange(len(groups), dtype=np.int32),
        destinations=np.full(len(groups), len(groups), np.int32),
        demand=amounts,
        allowed=Routes.of(groups),
    )


def _is_list(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str | Mapping)


def _items(value: Any, place: str) -> list[Any]:
    if not _is_list(value) or not (items := list(value)):
        raise InputError(f"{place}: expected a list that is not empty, not {reprlib.repr(value)}")
    return items


def _cost_table(costs: Mapping[Any, Any]) -> Table:
    check_size(len(costs), MOST_LINKS, "resources", "costs")
    names = _items(costs.keys(), "costs")
    rows = [_items(costs[name], f"costs, resource {name!r}") for name in names]
    longest = max(2, *map(len, rows))
    check_size(longest, MOST_DEGREE + 1, "coefficients for one resource", "costs")
    columns = {
        term: [row[degree] if degree < len(row) else 0.0 for row in rows]
        for degree, term in enumerate((*AFFINE, *HIGHER)[:longest])
    }
    table = Table("costs", columns, lambda row: f"resource {names[row]!r}")
    for term in columns:
        table.refuse(np.isnan(table.numbers(term)), f"{term} is missing")
    return table


def _route(route: Any, index: Mapping[Any, int], place: str) -> list[int]:
    links = []
    for resource in _items(route, place):
        try:
            links.append(index[resource])
        except (KeyError, TypeError):
            raise InputError(f"{place}: unknown resource {reprlib.repr(resource)}") from None
    if len(set(links)) < len(links):
        raise InputError(f"{place}: it has a resource twice")
    return sorted(links)
