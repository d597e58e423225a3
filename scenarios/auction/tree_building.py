"""Building an arm set's bid tree. Sets of arms are Python's integers here."""

import array
import bisect
import collections
import functools
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ..compiled import Ints, Longs, Shorts3
from ..compiled.vectors import bit_rows
from .strategies import ANY, decode
from .tree import ANY_X, DEFERRED, ROOT, SEVERAL, BidTree

_MOST_STATES, _MOST_ANSWERS = 100_000_000, 500_000

_Group = tuple[int, int, "array.array[int]"]
"""Moves that lead to one node: who makes them, the bid if one of those minds it, and each move's y
and bid as one number, in order."""


def build_tree(moves: Longs, makes: NDArray[np.bool_], budget: int) -> BidTree:
    """The tree of the arms that make these moves."""
    rows, (x, y, _) = bit_rows(makes.T), decode(moves)
    makers = [int.from_bytes(row.tobytes(), "little") for row in rows]
    # The arms that ever look at their own last bid, and those that open.
    mindful, openers = (
        int.from_bytes(np.bitwise_or.reduce(rows[chosen]).tobytes(), "little")
        for chosen in (x != ANY, y == 0)
    )
    groups_at, everyone = _grouping(moves, makers, mindful), (1 << len(makes)) - 1
    nodes = [(everyone, 0), (everyone & ~openers, 0)]
    index: dict[tuple[int, int], int] = {}
    made, runs = array.array("i"), array.array("i")
    for node, (arms, mine) in enumerate(nodes):
        lowest = (0 if node == ROOT else 1 if mine == ANY else mine + 1) << 16
        for making, bid, group in groups_at(mine):
            if (rest := arms & making) and group[-1] >= lowest:
                key = (rest, bid if rest & mindful else ANY)
                below = index.setdefault(key, len(nodes))
                if below == len(nodes):
                    nodes.append(key)
                made += (open_moves := group[bisect.bisect_left(group, lowest) :])
                runs.extend((node, below, len(open_moves)))
        if len(nodes) * budget > _MOST_STATES:
            raise InputError(f"the arm set is too varied: it has over {_MOST_STATES:,} bid states")

    parents, children, lengths = np.array(runs, np.int64).reshape(-1, 3).T
    branches = (parents.repeat(lengths) * budget << 16) + np.array(made, np.int64)
    order = branches.argsort(kind="stable")
    state, bids = divmod(branches[order], 1 << 16)
    child = children.repeat(lengths)[order]
    reached = np.append([ROOT, DEFERRED], child) * (budget + 1) + np.append([0, 0], bids)
    arrivals, arrival = np.unique(reached, return_inverse=True)
    members = bytearray().join(arms.to_bytes(8 * rows.shape[1], "little") for arms, _ in nodes)
    sizes = np.array([arms.bit_count() for arms, _ in nodes], np.int64)
    passes = (sizes > 0).repeat(budget)
    firsts = np.flatnonzero(np.diff(state, prepend=-1))
    passes[state[firsts]] = np.add.reduceat(sizes[child], firsts) < sizes[state[firsts] // budget]
    return BidTree(
        passes=passes,
        upward=np.lexsort([np.array([-mine for _, mine in nodes]), sizes]),
        moves=moves,
        move_bounds=_bounds(y, budget),
        makers=rows,
        answers=_answers(moves, makes, budget),
        arms=len(makes),
        budget=budget,
        members=np.frombuffer(members, np.uint64).reshape(len(nodes), -1),
        bounds=_bounds(state, len(nodes) * budget),
        bid=bids.astype(np.int16),
        child=child.astype(np.int32),
        arrival=arrival[2:].astype(np.int32),
        arrival_bid=(arrivals % (budget + 1)).astype(np.int16),
        arrival_bounds=_bounds(arrivals // (budget + 1), len(nodes)),
    )


def _grouping(moves: Longs, makers: list[int], mindful: int) -> Callable[[int], list[_Group]]:
    """The function that gives the groups of moves that apply after a last bid of one's own."""
    by_mine: dict[int, dict[int, int]] = collections.defaultdict(dict)
    for x, y, bid, arms in zip(*(each.tolist() for each in decode(moves)), makers, strict=True):
        by_mine[x][y << 16 | bid] = arms
    general = by_mine.pop(ANY, {})
    special = {move for own in by_mine.values() for move in own}

    def grouped(made: Iterable[tuple[int, int]]) -> list[_Group]:
        groups: dict[tuple[int, int], array.array[int]] = {}
        for move, arms in sorted(made):
            key = arms, move & ANY if arms & mindful else ANY
            groups.setdefault(key, array.array("i")).append(move)
        return [(*key, group) for key, group in groups.items()]

    # Most moves are made by the same arms whatever their last bid, so they are grouped just once.
    always = grouped(each for each in general.items() if each[0] not in special)
    shared = {move: general[move] for move in special & general.keys()}

    @functools.cache
    def groups_at(mine: int) -> list[_Group]:
        own = {move: arms | shared.get(move, 0) for move, arms in by_mine[mine].items()}
        return always + grouped((shared | own).items())

    return groups_at


def _answers(moves: Longs, makes: NDArray[np.bool_], budget: int) -> Shorts3:
    if len(makes) * budget > _MOST_ANSWERS:
        return np.zeros((0, budget, 2), np.int16)
    arms, made = makes.nonzero()
    mine, theirs, bids = decode(moves[made])
    table = np.empty((len(makes), budget, 2), np.int16)
    table[..., 0], table[..., 1] = ANY_X, np.arange(budget)
    table[arms, theirs] = np.column_stack([np.where(mine == ANY, ANY_X, mine), bids])
    again = np.diff(arms * budget + theirs, prepend=-1) == 0
    table[arms[again], theirs[again], 0] = SEVERAL
    return table


def _bounds(owners: Longs, count: int) -> Ints:
    """Where each owner's run begins in a sorted list of owners, and where the last one ends."""
    steps = np.diff(owners, prepend=-1, append=count)
    return np.arange(len(owners) + 1, dtype=np.int32).repeat(steps)
