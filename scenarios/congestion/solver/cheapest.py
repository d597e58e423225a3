"""Each pair's cheapest route, and Wardrop's relative gap.

Eight origins share one label-correcting search, each in a lane of its own. That is several times as
fast as Dijkstra's algorithm from each.
"""

import numpy as np

from ...compiled import Flags, Floats, Ints, Record, inline, kernel
from ...compiled.simd import LANES, count_up_to, load, smaller, spread, store, where_less, zeros
from ..network import Network
from .shortest_paths import Graph, graph_of, unsigned

_FAR = 1e300


class Labels(Record):
    distance: Floats
    """A block for each node, with a lane for each origin."""
    via: Floats
    """Likewise, the last link of the way there. It is empty if only the costs are wanted."""
    queue: Ints
    """A ring of the nodes whose distances have fallen."""
    is_queued: Flags
    first: int = 0
    waiting: int = 0

    @classmethod
    def over(cls, network: Network, with_routes: bool = False) -> "Labels":
        nodes = len(network.nodes)
        queue, is_queued = np.empty(nodes, np.int32), np.zeros(nodes, np.bool_)
        distance, via = zeros(nodes * LANES), zeros(nodes * LANES * with_routes)
        return cls(distance=distance, via=via, queue=queue, is_queued=is_queued)

    @inline
    def push(self, node: int, wanted: bool) -> None:
        """Queue a node if that is wanted. It has no branch to mispredict."""
        wanted &= not self.is_queued[unsigned(node)]
        at = self.first + self.waiting
        at = unsigned(at - len(self.queue) if at >= len(self.queue) else at)  # type: ignore[assignment]
        self.queue[at] = node if wanted else self.queue[at]
        self.is_queued[unsigned(node)] |= wanted
        self.waiting += wanted

    @inline
    def leave_origin(self, graph: Graph, link_costs: Floats, origin: int, lane: int) -> None:
        for at in range(graph.leaving_bounds[origin], graph.leaving_bounds[origin + 1]):
            link = graph.leaving[at]
            head = graph.heads[link]
            place = head * LANES + lane
            if link_costs[link] < self.distance[place]:
                self.distance[place] = link_costs[link]
                if len(self.via):
                    self.via[place] = link
            self.push(head, graph.through[head] != 0)

    @inline
    def spread_out(self, graph: Graph, link_costs: Floats) -> None:
        while self.waiting:
            node = self.queue[unsigned(self.first)]
            self.first = self.first + 1 if self.first + 1 < len(self.queue) else 0
            self.waiting -= 1
            self.is_queued[unsigned(node)] = False
            here = load(self.distance, node * LANES)
            for at in range(graph.leaving_bounds[node], graph.leaving_bounds[node + 1]):
                link = unsigned(graph.leaving[unsigned(at)])
                head = graph.heads[link]
                known = load(self.distance, head * LANES)
                best = smaller(here + link_costs[link], known)
                store(self.distance, head * LANES, best)
                if len(self.via):
                    via = where_less(best, known, float(link), load(self.via, head * LANES))
                    store(self.via, head * LANES, via)
                has_fallen = count_up_to(known - best, 0.0) < LANES
                self.push(head, has_fallen & (graph.through[unsigned(head)] != 0))

    @inline
    def search(self, graph: Graph, link_costs: Floats, first: int, costs: Floats) -> int:
        """Write the cheapest costs of the next eight origins' pairs. Returns where those end."""
        for at in range(0, len(self.distance), LANES):
            store(self.distance, at, spread(_FAR))
        origins, last, lane = graph.origins, first, -1
        while last < len(costs):
            if last == first or origins[last] != origins[last - 1]:
                if lane == LANES - 1:
                    break
                lane += 1
                self.leave_origin(graph, link_costs, origins[last], lane)
            costs[last] = lane
            last += 1
        self.spread_out(graph, link_costs)
        for pair in range(first, last):
            cost = self.distance[graph.destinations[pair] * LANES + int(costs[pair])]
            costs[pair] = cost if cost < _FAR else np.inf
        return last

    @inline
    def trace(self, graph: Graph, pair: int, lane: int) -> int:
        """Put a pair's cheapest route in the idle queue, last link first. Returns its length."""
        node, length = graph.destinations[pair], 0
        while node != graph.origins[pair] and self.distance[node * LANES + lane] < _FAR:
            self.queue[length] = link = int(self.via[node * LANES + lane])
            node, length = graph.tails[link], length + 1
        return length


@kernel
def find_cheapest(labels: Labels, graph: Graph, link_costs: Floats, costs: Floats) -> None:
    """Write the cost of each pair's cheapest route."""
    first = 0
    while first < len(costs):
        first = labels.search(graph, link_costs, first, costs)


def cheapest(network: Network, link_costs: Floats) -> Floats:
    """The cost of each pair's cheapest route, over the whole network or its allowed routes."""
    link_costs = np.ascontiguousarray(link_costs, np.float64)
    if network.allowed is not None:
        route_costs = network.allowed.sums(link_costs)
        return np.minimum.reduceat(route_costs, network.allowed.pair_bounds[:-1])
    costs = np.empty(len(network.demand))
    find_cheapest(Labels.over(network), graph_of(network), link_costs, costs)
    return costs


def relative_gap(network: Network, link_flows: Floats) -> float:
    """1 − (what all trips would cost on the cheapest routes) / (what they cost), at these flows."""
    link_costs = network.costs.at(link_flows)
    least = (cheapest(network, link_costs) * network.demand).sum()
    return gap_between(least, (link_costs * link_flows).sum())


@inline
def gap_between(least: float, total: float) -> float:
    """The relative gap. It is 0 where nothing costs anything, and rounding can't take it below."""
    return max(float(1 - least / total), 0.0) if total else 0.0
