"""The routes that drivers choose from: the equilibrium's, and the next cheapest without loops.

A pair's known routes form a trie, rooted at the destination. Any other route leaves the trie at
one of its forks, so the next cheapest is the best of the forks' cheapest ways out, as in Yen's
algorithm. Two things make that quick. Links are priced by the detour that they add to the origin's
cheapest routes, which leads a search straight to the origin. And each fork keeps a lower bound, so
few are ever searched.
"""

import functools

import numpy as np

from ..compiled import Floats, Ints, Record, inline, kernel
from .network import Network, Routes
from .solver.assignment import Assignment
from .solver.route_list import RouteList
from .solver.shortest_paths import Graph, Search, graph_of, grow_tree

# A route with less than this share of its pair's demand is a leftover of the solver's.
_DUST = 1e-6


def route_sets(network: Network, solved: Assignment, at_least: int) -> tuple[Routes, Floats]:
    """Each pair's routes, and the equilibrium's flow on each.

    A pair gets every route that the equilibrium uses and then, up to `at_least`, the cheapest
    others at the equilibrium's costs. They come in the order of their free-flow costs, which says
    nothing of the equilibrium. A game given as sets of resources keeps its own routes and order.
    """
    if network.allowed is not None:
        return network.allowed, solved.route_flows
    used = _without_dust(network, solved)
    link_costs = network.costs.at(solved.link_flows)
    finder = _Finder.over(network, link_costs, max(at_least, 1) * len(network.nodes))
    write = functools.partial(_extend, finder, used, at_least)
    found = RouteList.written(write, used.pairs, 2 * used.routes, 2 * used.end)
    routes = found.frozen()
    # Ties go by the links' numbers, or the routes in use would come first.
    tie_break = routes.sums(np.sqrt(np.arange(len(network.costs)) + np.pi))
    order = np.lexsort((tie_break, routes.sums(network.costs.at(0.0)), routes.pair))
    ordered = found.select(order.astype(np.int32))
    return ordered.frozen(), ordered.flows


def _without_dust(network: Network, solved: Assignment) -> RouteList:
    pair = solved.routes.pair
    kept = np.flatnonzero(solved.route_flows > _DUST * network.demand[pair]).astype(np.int32)
    used = RouteList.of(solved.routes, solved.route_flows).select(kept)
    used.flows *= (network.demand / np.bincount(pair[kept], used.flows))[pair[kept]]
    return used


class _Finder(Record):
    """One pair's trie, and the searches from it. Fork 0 is the destination."""

    graph: Graph
    link_costs: Floats
    tree: Search
    """From the origin."""
    search: Search
    """Backwards from a fork. All its distances are infinite between uses."""
    touched: Ints
    detours: Floats
    """For each link, what it adds to the cheapest route to its head."""
    node: Ints
    link: Ints
    parent: Ints
    child: Ints
    sibling: Ints
    spent: Floats
    """For each fork, the detour between it and the destination."""
    bound: Floats
    """For each fork, no new route that leaves there has a smaller detour."""
    forks: int = 0
    origin: int = -1

    @classmethod
    def over(cls, network: Network, link_costs: Floats, forks: int) -> "_Finder":
        return cls(
            graph=graph_of(network),
            link_costs=link_costs,
            tree=Search.over(network),
            search=Search.over(network),
            touched=np.empty(len(network.nodes), np.int32),
            detours=np.empty(len(link_costs)),
            node=np.empty(forks, np.int32),
            link=np.empty(forks, np.int32),
            parent=np.empty(forks, np.int32),
            child=np.empty(forks, np.int32),
            sibling=np.empty(forks, np.int32),
            spent=np.empty(forks),
            bound=np.empty(forks),
        )

    @inline
    def start_from(self, origin: int) -> None:
        graph, distance = self.graph, self.tree.distance
        self.origin = origin
        grow_tree(self.tree, graph, self.link_costs, origin)
        for link in range(len(self.detours)):
            tail, head = graph.tails[link], graph.heads[link]
            usable = distance[tail] < np.inf and (graph.through[tail] or tail == origin)
            detour = distance[tail] + self.link_costs[link] - distance[head]
            self.detours[link] = detour if usable and head != origin else np.inf

    @inline
    def add_fork(self, node: int, spent: float) -> int:
        fork = self.forks
        self.forks += 1
        self.node[fork], self.spent[fork] = node, spent
        self.parent[fork] = self.child[fork] = -1
        return fork

    @inline
    def along(self, fork: int, link: int) -> int:
        """The fork that a link leads back to, or -1 if no known route goes that way."""
        child = self.child[fork]
        while child >= 0 and self.link[child] != link:
            child = self.sibling[child]
        return int(child)

    @inline
    def follow(self, fork: int, link: int) -> int:
        """As `along`, but it adds a fork that is missing, and updates the bounds."""
        graph, child = self.graph, self.along(fork, link)
        if child < 0:
            child = self.add_fork(graph.tails[link], self.spent[fork] + self.detours[link])
            self.link[child], self.parent[child], self.bound[child] = link, fork, np.inf
            self.sibling[child], self.child[fork] = self.child[fork], child
            node, least = self.node[fork], np.inf
            back = self.node[self.parent[fork]] if fork else node
            for at in range(graph.entering_bounds[node], graph.entering_bounds[node + 1]):
                other = graph.entering[at]
                if graph.tails[other] != back and self.along(fork, other) < 0:
                    least = min(least, self.detours[other])
            self.bound[fork] = self.spent[fork] + least
        return child

    @inline
    def leave(self, fork: int, limit: float) -> bool:
        """Seek a fork's cheapest way out, up to a limit on the detour, and raise its bound."""
        graph, search = self.graph, self.search
        touched, above = 0, fork
        while above >= 0:
            # Nothing improves on this distance, so the search avoids the rest of the route.
            search.distance[self.node[above]] = -np.inf
            self.touched[touched] = self.node[above]
            touched, above = touched + 1, self.parent[above]
        search.waiting = 0
        search.reach(self.node[fork], self.spent[fork], -1)
        while search.waiting and search.keys[0] <= limit and search.queue[0] != self.origin:
            node = search.pop()
            if node < 0:
                continue
            for at in range(graph.entering_bounds[node], graph.entering_bounds[node + 1]):
                link = graph.entering[at]
                tail, detour = graph.tails[link], search.distance[node] + self.detours[link]
                if detour < search.distance[tail] and (
                    node != self.node[fork] or self.along(fork, link) < 0
                ):
                    if search.distance[tail] == np.inf:
                        self.touched[touched] = tail
                        touched += 1
                    search.reach(tail, detour, link)
        self.bound[fork] = search.keys[0] if search.waiting else np.inf
        for at in range(touched):
            search.distance[self.touched[at]] = np.inf
        return bool(search.waiting and search.queue[0] == self.origin)

    @inline
    def next_fork(self) -> int:
        """Where the next cheapest route leaves, or -1. The search then holds its way out."""
        while True:
            fork, least, rival = -1, np.inf, np.inf
            for each in range(self.forks):
                if self.bound[each] < least:
                    fork, least, rival = each, self.bound[each], least
                else:
                    rival = min(rival, self.bound[each])
            # The limit spares a fork with no way out a search of the whole network. It is twice
            # what is needed, so that two such forks don't take turns in small steps.
            if fork < 0 or (self.leave(fork, 2 * rival) and self.bound[fork] <= rival):
                return fork

    @inline
    def take(self, fork: int, new: RouteList) -> None:
        """Add the route that was found from a fork to the list, and to the trie."""
        node, length = self.origin, 0
        while node != self.node[fork]:
            self.search.stack[length] = link = self.search.via[node]
            node, length = self.graph.heads[link], length + 1
        for at in range(length - 1, -1, -1):
            fork = self.follow(fork, self.search.stack[at])
        while fork:
            new.add_link(self.link[fork])
            fork = self.parent[fork]
        new.end_route(0.0)


@kernel
def _extend(finder: _Finder, used: RouteList, at_least: int, new: RouteList) -> None:
    graph = finder.graph
    for pair in range(new.pairs, used.pairs):
        first, last = used.pair_bounds[pair], used.pair_bounds[pair + 1]
        if graph.origins[pair] != finder.origin:
            finder.start_from(graph.origins[pair])
        finder.forks = 0
        finder.add_fork(graph.destinations[pair], 0.0)
        for route in range(first, last):
            new.add_copy(used, route)
            if last - first < at_least:
                fork = 0
                for at in range(used.route_bounds[route + 1] - 1, used.route_bounds[route] - 1, -1):
                    fork = finder.follow(fork, used.links[at])
        for _ in range(last - first, at_least):
            fork = finder.next_fork()
            if fork < 0:
                break
            finder.take(fork, new)
        if not new.end_pair():
            return
