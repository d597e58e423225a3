"""Equilibrium to a relative gap of 1e-6, beside AequilibraE's biconjugate Frank-Wolfe.

The environment variable OUTBID_TNTP names a copy of Transportation Networks for Research. Reading
the files is not timed. Each side builds its own graph within the time.
"""

import dataclasses
import functools
import importlib.metadata
import math
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from outbid.scenarios.congestion.network import Network
from outbid.scenarios.congestion.readers import read_network
from outbid.scenarios.congestion.solver.assignment import equilibrium

from . import Comparison, rates

GAP = 1e-6
HOUR = 3600


def _ours(network: Network) -> int:
    # A copy, so that nothing that was built for an earlier turn is used again.
    assert equilibrium(dataclasses.replace(network), GAP).relative_gap <= GAP
    return HOUR


def _theirs(network: Network, beckmann: float) -> int:
    # It reads this when it is imported. Drawing its progress bars would count against it.
    os.environ["AEQ_SHOW_PROGRESS"] = "FALSE"
    from aequilibrae import matrix, routing, traffic

    costs = network.costs
    links = pd.DataFrame(
        {
            "link_id": np.arange(len(costs)) + 1,
            "a_node": network.tails + 1,
            "b_node": network.heads + 1,
            "direction": 1,
            "modes": "c",
            "time": costs.constant,
            "capacity": costs.capacity,
            "b": costs.coefficient[:, 0] / costs.constant,
            "power": costs.power[:, 0],
        }
    )
    closed = np.flatnonzero(~network.through)
    zones = np.unique(np.concatenate([network.origins, network.destinations, closed]))
    trips = np.zeros((len(zones), len(zones)))
    rows, columns = zones.searchsorted([network.origins, network.destinations])
    trips[rows, columns] = network.demand
    demand = matrix.AequilibraeMatrix(index=zones + 1)
    demand["trips"] = trips
    options = {"block_centroid_flows": len(closed) > 0}
    assignment = traffic.TrafficAssignment(
        network=routing.Network(links, centroids=zones + 1),
        classes=[traffic.TrafficClass(mode="c", cost="time", demand=demand, graph_options=options)],
        time_field="time",
        capacity_field="capacity",
        vdf=traffic.vdf.bpr,
        name_mapping={"alpha": "b", "beta": "power"},
        algorithm="bfw",
    )
    flows = assignment.execute(max_iterations=100_000, rgap=GAP, cores=1)["PCE_tot"]
    # Both must have solved the same problem.
    assert math.isclose(
        costs.potential(flows[links["link_id"]].to_numpy()), beckmann, rel_tol=2 * GAP
    )
    return HOUR


def compare() -> Iterator[Comparison]:
    if "OUTBID_TNTP" not in os.environ:
        print("Solver: skipped. Set OUTBID_TNTP to the folder of the TNTP networks.")
        return
    peer = f"AequilibraE {importlib.metadata.version('aequilibrae')}"
    for name in ("SiouxFalls", "Anaheim", "Winnipeg"):
        stem = Path(os.environ["OUTBID_TNTP"], name, name)
        network = read_network(f"{stem}_net.tntp", f"{stem}_trips.tntp")
        ours, theirs = rates(
            functools.partial(_ours, network),
            functools.partial(_theirs, network, equilibrium(network).beckmann),
            trials=2,
        )
        yield Comparison(f"{name} to a gap of {GAP:g}", "solves/h", ours, peer, theirs, target=10)
