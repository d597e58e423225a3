"""Who meets whom."""

import collections
import itertools
import math
from collections.abc import Iterable

import numpy as np

from ..scenarios import InputError, Scenario
from .seeds import match_seeds

LineUp = tuple[str, ...]
"""The names of the entrants in a match, sorted."""

_MOST_CLIQUES = 2_100_000


def possible(entrants: int, seats: int, self_play: bool) -> int:
    """How many different line-ups there are."""
    return math.comb(entrants + (seats - 1) * self_play, seats)


def round_robin(
    names: Iterable[str], seats: int, self_play: bool, seed: int = 1, few: int = Scenario.line_ups
) -> list[LineUp]:
    """The line-ups, in their canonical order. With self-play, an entrant may hold several seats.

    With three seats or more, all are played if there are at most `few`, and otherwise a sample.
    """
    names = sorted(names)
    if not names or (len(names) < seats and not self_play):
        return []
    if seats <= 2 or possible(len(names), seats, self_play) <= few or len(names) <= 2:
        choose = itertools.combinations_with_replacement if self_play else itertools.combinations
        return list(choose(names, seats))
    mirrors = [(name,) * seats for name in names] if self_play else []
    if len(names) <= seats:
        sample = [_dealt(names, seats, start) for start in range(len(names))]
    elif possible(len(names), seats, self_play=False) <= few:
        sample = list(itertools.combinations(names, seats))
    else:
        sample = _balanced(names, seats, seed, few // 4)
    return sorted({*sample, *mirrors})


def _dealt(names: list[str], seats: int, start: int) -> LineUp:
    """The seats, dealt out in turn to entrants who are too few to fill them."""
    return tuple(sorted(names[(start + seat) % len(names)] for seat in range(seats)))


def among_neighbours(
    names: Iterable[str], edges: Iterable[tuple[str, str]], seats: int, self_play: bool
) -> list[LineUp]:
    """The line-ups in which all are neighbours. An edge from an entrant to itself is self-play."""
    import networkx as nx

    names = set(names)
    graph = nx.Graph(edge for edge in edges if names.issuperset(edge))
    mirrors = names if self_play else nx.nodes_with_selfloops(graph)
    cliques = itertools.takewhile(lambda each: len(each) <= seats, nx.enumerate_all_cliques(graph))
    found = list(itertools.islice(cliques, _MOST_CLIQUES + 1))
    if len(found) > _MOST_CLIQUES:
        raise InputError(f"the graph has over {_MOST_CLIQUES:,} cliques of up to {seats} entrants")
    line_ups = {tuple(sorted(each)) for each in found if len(each) == seats}
    return sorted(line_ups | {(name,) * seats for name in mirrors})


def _balanced(names: list[str], seats: int, seed: int, least: int) -> list[LineUp]:
    """A sample of line-ups in which all pairs meet, and about equally often.

    Each line-up starts from a pair that has met least, and adds whoever has met its members least.
    """
    count = len(names)
    rng = np.random.default_rng(match_seeds(seed, names, seats)[0])
    met = np.zeros((count, count))
    chosen: set[tuple[int, ...]] = set()
    pairs = np.transpose(np.triu_indices(count, 1))
    for level in itertools.count():
        for pair in rng.permutation(pairs).tolist():
            if met[pair[0], pair[1]] > level:
                continue
            members, strain = pair, met[pair[0]] ** 2 + rng.random(count)
            strain[pair] = np.inf
            while len(members) < seats:
                strain += met[members[-1]] ** 2
                members.append(int(strain.argmin()))
                strain[members[-1]] = np.inf
            if tuple(sorted(members)) not in chosen:
                chosen.add(tuple(sorted(members)))
                met[np.ix_(members, members)] += 1
        if len(chosen) >= least or level > 40 * least:
            break
    return [tuple(names[index] for index in members) for members in chosen]


def label(line_up: LineUp) -> str:
    """Such as "elp vs oneill", or "3 × elp vs malicious"."""
    if len(line_up) <= 2:
        return " vs ".join(line_up)
    copies = collections.Counter(line_up)
    return " vs ".join(f"{n} × {name}" if n > 1 else name for name, n in copies.items())
