"""The flow on each link in a network's matches, as a table."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..scenarios.compiled import Floats, Longs
from ..scenarios.congestion.costs import Costs
from ..scenarios.congestion.facts import NetworkFacts, toll_columns
from .match_log import MatchLog

MOST_ROWS = 200_000
"""As many as a network may have links, so one line-up's table is always whole."""


def links_kept(line_ups: int) -> int:
    return max(1, MOST_ROWS // max(line_ups, 1))


def link_flows(
    facts: NetworkFacts, line_ups: int, logs: Iterable[tuple[Longs, Longs, MatchLog]]
) -> pd.DataFrame:
    """A row for each line-up's `place` and each link, or each of the equilibrium's busiest."""
    network = facts.map
    settled = np.array(network.equilibrium_flows)
    links = np.sort(np.argsort(-settled, kind="stable")[: links_kept(line_ups)])
    flows, matches = np.zeros((line_ups, len(links))), np.zeros((line_ups, 1))
    for places, _, log in logs:
        np.add.at(flows, places, log.details["flows"][:, links])
        np.add.at(matches, places, 1)
    flows /= matches

    def at_flows(terms: Mapping[str, Any]) -> Floats:
        functions = Costs(**{name: np.array(each)[links] for name, each in terms.items()})
        values = np.array([functions.at(row) for row in flows]).reshape(flows.shape)
        return np.where(np.isin(links, facts.links.closed), np.nan, values).ravel()

    costs, optimal = at_flows(facts.links.costs), np.array(facts.links.optimal_flows)[links]
    split = {"time": costs}
    if facts.links.tolls:
        split = toll_columns(flows.ravel(), costs, at_flows(facts.links.tolls))
    capacities = np.array(facts.links.capacities or [None] * len(settled), np.float64)[links]
    nodes = np.array(network.nodes, object)
    return pd.DataFrame(
        {
            "place": np.arange(line_ups).repeat(len(links)),
            "link": np.tile(links, line_ups),
            "source": np.tile(nodes[network.tails][links], line_ups),
            "target": np.tile(nodes[network.heads][links], line_ups),
            "flow": flows.ravel(),
            "cost": costs,
            **split,
            "flow_over_capacity": (flows / capacities).ravel(),
            "equilibrium_flow": np.tile(settled[links], line_ups),
            "optimal_flow": np.tile(optimal, line_ups),
        }
    )
