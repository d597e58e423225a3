"""Cheapest routes by Dijkstra's algorithm."""

import weakref

import numpy as np

from ...compiled import Floats, Ints, Record, inline, kernel
from ..network import Network

# An unsigned index spares compiled code the test for a negative one.
unsigned = np.uint64


class Graph(Record):
    """A network's links and pairs, as compiled code reads them."""

    tails: Ints
    heads: Ints
    through: Ints
    leaving: Ints
    leaving_bounds: Ints
    """The open links in the order of their tails, and where each node's begin."""
    entering: Ints
    entering_bounds: Ints
    """The same by heads."""
    origins: Ints
    destinations: Ints


_graphs: weakref.WeakKeyDictionary[Network, Graph] = weakref.WeakKeyDictionary()


def graph_of(network: Network) -> Graph:
    """The network's graph, which is built once."""
    if network not in _graphs:
        nodes, links = np.arange(len(network.nodes) + 1), np.arange(len(network.tails))
        links = links if network.closed is None else links[~network.closed]
        tails, heads = network.tails[links], network.heads[links]
        arrays = {
            "tails": network.tails,
            "heads": network.heads,
            "through": network.through,
            "leaving": links[np.argsort(tails, kind="stable")],
            "leaving_bounds": np.sort(tails).searchsorted(nodes),
            "entering": links[np.argsort(heads, kind="stable")],
            "entering_bounds": np.sort(heads).searchsorted(nodes),
            "origins": network.origins,
            "destinations": network.destinations,
        }
        _graphs[network] = Graph(
            **{name: np.ascontiguousarray(each, np.int32) for name, each in arrays.items()}
        )
    return _graphs[network]


class Search(Record):
    """One search: each node's distance, the link that reached it, and a heap of nodes to visit."""

    distance: Floats
    via: Ints
    keys: Floats
    queue: Ints
    stack: Ints
    """Room for a number for each node, for any use between calls."""
    waiting: int = 0

    @classmethod
    def over(cls, network: Network) -> "Search":
        # A node joins the heap again whenever it comes nearer: at most once for each link.
        nodes, entries = len(network.nodes), len(network.tails) + 1
        return cls(
            distance=np.full(nodes, np.inf),
            via=np.empty(nodes, np.int32),
            stack=np.empty(nodes, np.int32),
            keys=np.empty(entries),
            queue=np.empty(entries, np.int32),
        )

    @inline
    def reach(self, node: int, distance: float, link: int) -> None:
        """Note a better way to a node, and queue the node."""
        self.distance[unsigned(node)], self.via[unsigned(node)] = distance, link
        at = self.waiting
        self.waiting += 1
        while at > 0 and self.keys[unsigned((at - 1) >> 1)] > distance:
            self.move((at - 1) >> 1, at)
            at = (at - 1) >> 1
        self.keys[unsigned(at)], self.queue[unsigned(at)] = distance, node

    @inline
    def pop(self) -> int:
        """Take the nearest entry off the heap: its node, or -1 if the entry is out of date."""
        keys, node = self.keys, self.queue[0]
        node = node if keys[0] == self.distance[unsigned(node)] else -1
        self.waiting -= 1
        last, at, below = self.waiting, 0, 1
        while below < last:
            below += keys[unsigned(below + 1)] < keys[unsigned(below)]
            if keys[unsigned(below)] >= keys[unsigned(last)]:
                break
            self.move(below, at)
            at, below = below, 2 * below + 1
        self.move(last, at)
        return int(node)

    @inline
    def move(self, source: int, target: int) -> None:
        self.keys[unsigned(target)] = self.keys[unsigned(source)]
        self.queue[unsigned(target)] = self.queue[unsigned(source)]


@kernel
def grow_tree(tree: Search, graph: Graph, link_costs: Floats, origin: int) -> None:
    """Find the cheapest route from an origin to every node."""
    for node in range(len(tree.distance)):
        tree.distance[node] = np.inf
    tree.reach(origin, 0.0, -1)
    stacked = 0
    while stacked or tree.waiting:
        if stacked:
            stacked -= 1
            node = tree.stack[unsigned(stacked)]
        else:
            node = tree.pop()
        if node < 0:
            continue
        for at in range(graph.leaving_bounds[node], graph.leaving_bounds[node + 1]):
            link = graph.leaving[unsigned(at)]
            head = graph.heads[unsigned(link)]
            distance = tree.distance[node] + link_costs[unsigned(link)]
            if distance < tree.distance[unsigned(head)]:
                tree.distance[unsigned(head)], tree.via[unsigned(head)] = distance, link
                if not graph.through[unsigned(head)]:
                    continue
                # A node with one way in, such as a ramp's, can come no nearer: it skips the heap.
                if graph.entering_bounds[head + 1] - graph.entering_bounds[head] == 1:
                    tree.stack[unsigned(stacked)] = head
                    stacked += 1
                else:
                    tree.reach(head, distance, link)
