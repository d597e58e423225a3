"""Searches for several loop-free routes for each pair: varied ones, and the next cheapest.

A pair's known routes form a trie, rooted at the destination. Any other route leaves the trie at
one of its forks, so the next cheapest is the best of the forks' cheapest ways out, as in Yen's
algorithm. Two things make that quick. Links are priced by the detour that they add to the origin's
cheapest routes, which leads a search straight to the origin. And each fork keeps a lower bound, so
few are ever searched.
"""

import functools
import math

import numpy as np

from ..compiled import Floats, Ints, Record, inline, kernel
from .network import Network
from .solver.route_list import RouteList
from .solver.shortest_paths import Graph, Search, graph_of, grow_tree

_PENALTY = 1.2
_SEARCHES_PER_ROUTE = 3


def by_link_penalty(network: Network, link_costs: Floats, most: int) -> RouteList:
    """Each pair's cheapest route, and those that are cheapest once the links in use cost more."""
    finder, pairs = _Finder.over(network, link_costs, 1), len(network.demand)
    write = functools.partial(_penalise, finder, link_costs.copy(), np.empty(most))
    return RouteList.written(write, pairs, most * pairs, 8 * most * pairs)


def with_next_cheapest(
    network: Network, link_costs: Floats, known: RouteList, at_least: int
) -> RouteList:
    """The known routes and then, up to `at_least` for each pair, the cheapest others."""
    finder = _Finder.over(network, link_costs, max(at_least, 1) * len(network.nodes))
    write = functools.partial(_extend, finder, known, at_least)
    return RouteList.written(write, known.pairs, 2 * known.routes, 2 * known.end)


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
        self.origin = origin
        grow_tree(self.tree, self.graph, self.link_costs, origin)
        for link in range(len(self.detours)):
            self.price(link, self.link_costs[link])

    @inline
    def price(self, link: int, cost: float) -> None:
        """Set a link's detour, for a cost no lower than its own."""
        graph, distance = self.graph, self.tree.distance
        tail, head = graph.tails[link], graph.heads[link]
        usable = distance[tail] < np.inf and (graph.through[tail] or tail == self.origin)
        detour = distance[tail] + cost - distance[head]
        self.detours[link] = detour if usable and head != self.origin else np.inf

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


@kernel
def _penalise(finder: _Finder, raised: Floats, marks: Floats, new: RouteList) -> None:
    """`raised` starts as the links' costs. `marks` has room for a number for each route wanted."""
    graph, via = finder.graph, finder.search.via
    for pair in range(new.pairs, len(graph.origins)):
        if graph.origins[pair] != finder.origin:
            finder.start_from(graph.origins[pair])
        finder.forks = found = 0
        finder.add_fork(graph.destinations[pair], 0.0)
        for _ in range(_SEARCHES_PER_ROUTE * len(marks)):
            finder.leave(0, np.inf)
            # No two routes have the same sum of these irrational numbers.
            node, start, mark = finder.origin, new.end, 0.0
            while node != finder.node[0]:
                link = via[node]
                raised[link] *= _PENALTY
                finder.price(link, raised[link])
                new.add_link(link)
                node, mark = graph.heads[link], mark + math.sqrt(link + math.pi)
            is_new = True
            for other in range(found):
                is_new = is_new and marks[other] != mark
            if not is_new:
                new.end = start
                continue
            new.end_route(0.0)
            marks[found] = mark
            found += 1
            if found == len(marks):
                break
        if not new.end_pair():
            for link in range(len(raised)):
                raised[link] = finder.link_costs[link]
            finder.origin = -1
            return
        for at in range(new.route_bounds[new.routes - found], new.end):
            link = new.links[at]
            raised[link] = finder.link_costs[link]
            finder.price(link, raised[link])
