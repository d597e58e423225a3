"""Reading networks, solving both games, and finding routes."""

import functools
import itertools
import random
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.auction import malicious_duel
from outbid.scenarios.auction.solution import subgame_perfect
from outbid.scenarios.congestion import read_network

from .inputs import auction, city, grid
from .timing import Feature, Work


@functools.cache
def _town(scale: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """About 4,000 links and 10,000 pairs for each unit of scale, and too few trips for a jam."""
    draw = random.Random(5).uniform
    streets = nx.convert_node_labels_to_integers(nx.grid_2d_graph(32, 32 * scale), first_label=1)
    links = pd.DataFrame(
        [(*ends, draw(900, 4_000), 1, draw(1, 5), 0.15, 4) for ends in streets.to_directed().edges],
        columns=["source", "target", "capacity", "length", "free_flow", "b", "power"],
    )
    zones = range(1, round(100 * scale**0.5) + 1)
    trips = pd.DataFrame(
        [(*pair, draw(0, 0.001)) for pair in itertools.permutations(zones, 2)],
        columns=["origin", "destination", "demand"],
    )
    return links.round(4), trips.round(6)


def _csv(links: pd.DataFrame, trips: pd.DataFrame) -> tuple[str, str]:
    links.to_csv("links.csv", index=False)
    trips.to_csv("trips.csv", index=False)
    return "links.csv", "trips.csv"


def _tntp(links: pd.DataFrame, trips: pd.DataFrame) -> tuple[str, str]:
    rows = links.to_csv(sep="\t", index=False, header=False, lineterminator="\t;\n")
    Path("town_net.tntp").write_text(f"<NUMBER OF LINKS> {len(links)}\n<END OF METADATA>\n{rows}")
    with Path("town_trips.tntp").open("w") as file:
        for origin, own in trips.groupby("origin"):
            print("Origin", origin, file=file)
            for place, row in enumerate(own.itertuples(), 1):
                print(
                    f"{row.destination:6} : {row.demand};", end="\n" * (place % 5 == 0), file=file
                )
            print(file=file)
    return "town_net.tntp", "town_trips.tntp"


def _graphml(links: pd.DataFrame, trips: pd.DataFrame) -> tuple[str, str]:
    graph = nx.from_pandas_edgelist(links, edge_attr=True, create_using=nx.DiGraph)
    nx.write_graphml(graph, "town.graphml")
    return "town.graphml", _csv(links, trips)[1]


def _gmns(links: pd.DataFrame, trips: pd.DataFrame) -> tuple[str, str]:
    Path("town").mkdir()
    ends = {"source": "from_node_id", "target": "to_node_id"}
    roads = links[[*ends, "length", "capacity"]].rename(columns=ends)
    roads.assign(lanes=2, free_speed=50).to_csv("town/link.csv", index_label="link_id")
    trips.to_csv("town/demand.csv", index=False, header=["o_zone_id", "d_zone_id", "volume"])
    return "town", "town/demand.csv"


def _read(network: str, demand: str) -> Work:
    """No command only reads. This one solves too, which takes little in so empty a town."""
    file = city(rules={"network": network, "demand": demand})
    return Work(lambda: read_network(network, demand), f"solve {file}")


def _solve_network(scale: int) -> Work:
    rules: Any = {"network": grid(scale)}
    return Work(lambda: Congestion(**rules).price_of_anarchy, f"solve {city([], rules)}")


def _solve_auction(scale: int) -> Work:
    rules: Any = {"stake": 13 * scale, "budget": 37 * scale}
    game = DollarAuction(**rules)
    return Work(
        lambda: malicious_duel(game, game.arm_set(), game.arm_set()), f"solve {auction([], rules)}"
    )


def _induction(scale: int) -> Work:
    return Work(lambda: subgame_perfect(DollarAuction(stake=130, budget=round(1e3 * scale**0.5))))


def _routes(network: str, routes: int) -> Work:
    game = Congestion(network=network, routes=routes)
    _ = game.equilibrium
    return Work(lambda: game.solved.table)


FEATURES: dict[str, Feature] = {
    "read CSV (rows)": lambda n: _read(*_csv(*_town(n))),
    "read TNTP (rows)": lambda n: _read(*_tntp(*_town(n))),
    "read GraphML (rows)": lambda n: _read(*_graphml(*_town(n))),
    "read GMNS (rows)": lambda n: _read(*_gmns(*_town(n))),
    "solve a network (links × pairs)": _solve_network,
    "solve an auction (stake and budget)": _solve_auction,
    "backward induction (budget²)": _induction,
    "route generation (routes)": lambda n: _routes(grid(1), 4 * n),
    "route generation (links × pairs)": lambda n: _routes(grid(n), 4),
}
