"""Arm sets: the strategies that a learner chooses from."""

import collections
import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ..compiled import Longs
from .graph import PrefixGraph
from .strategies import Strategy, parse, rungs
from .tree import BidTree
from .tree_building import build_tree

MOST_ARMS = 10_000
_MOST_CELLS = 400_000_000


def default_arms(stake: int, budget: int) -> list[Strategy]:
    """A spread of cautious, rational and aggressive strategies, no two of which behave alike."""
    openings, steps = (1, stake - 1), (1, stake // 2, stake - 1)
    limits = [min(limit, budget) for limit in (stake // 2, stake - 1, 3 * stake // 2, budget)]
    names = [
        *("never", "oneill", "bait", "allin"),
        *(f"threshold({limit})" for limit in (1, *rungs(stake, budget)[:-1])),
        *(f"ladder({o},{d},{limit})" for o, d, limit in itertools.product(openings, steps, limits)),
    ]
    distinct: dict[bytes, Strategy] = {}
    for name in names:
        strategy = parse(name, stake, budget)
        distinct.setdefault(strategy.behaviour(), strategy)
    return list(distinct.values())


def threshold_arms(stake: int, budget: int) -> list[Strategy]:
    """O'Neill's strategy with every threshold from 0 to the budget."""
    return [parse(f"threshold({limit})", stake, budget) for limit in range(budget + 1)]


def ladder_arms(stake: int, budget: int, count: int) -> list[Strategy]:
    """As many ladders as are asked for, no two alike: those with the least openings and raises."""
    if count > MOST_ARMS:
        raise InputError(f"an arm set has up to {MOST_ARMS:,} arms, not {count:,}")
    shapes = ((o, total - o) for total in range(2, budget + 1) for o in range(1, total))
    every = ((o, d, limit) for o, d in shapes for limit in range(o + d, budget + 1))
    chosen = sorted(itertools.islice(every, count))
    if len(chosen) < count:
        raise InputError(f"a budget of {budget} has only {len(chosen):,} such ladders")
    return [parse(f"ladder({o},{d},{limit})", stake, budget) for o, d, limit in chosen]


NAMED_SETS = {"default": default_arms, "thresholds": threshold_arms}


def _numbered(names: Iterable[str]) -> Iterator[str]:
    """Graphs and tables know an arm by its name, so a second "table" becomes "table #2"."""
    seen: collections.Counter[str] = collections.Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


class ArmSet:
    """Strategies for one stake and budget, with what is derived from them."""

    def __init__(self, strategies: Iterable[Strategy], budget: int) -> None:
        self.strategies = tuple(strategies)
        self.names = tuple(_numbered(strategy.name for strategy in self.strategies))
        self.budget = budget
        self.counts = np.array([len(self)], np.int32)
        if not 1 <= len(self) <= MOST_ARMS:
            raise InputError(f"an arm set has from 1 to {MOST_ARMS:,} arms, not {len(self):,}")
        made = np.concatenate([each.moves for each in self.strategies])
        made.sort()  # `np.unique` hashes, which is several times slower.
        self.moves: Longs = np.append(made[:1], made[1:][made[1:] != made[:-1]])
        if len(self) * len(self.moves) > _MOST_CELLS:
            raise InputError(
                f"the arm set is too large: {len(self):,} arms times {len(self.moves):,} "
                f"different moves is more than {_MOST_CELLS:,}"
            )
        self._graphs: dict[bool, PrefixGraph] = {}

    def __len__(self) -> int:
        return len(self.strategies)

    def __repr__(self) -> str:
        return f"<ArmSet of {len(self)}: {', '.join(self.names)[:200]}>"

    def names_of(self, learner: int) -> tuple[str, ...]:
        return self.names

    def identity(self) -> str:
        return self._digest

    @functools.cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.moves.tobytes() + self._packed.tobytes()).hexdigest()

    def makes(self) -> NDArray[np.bool_]:
        """Whether each arm makes each of `moves`."""
        return np.unpackbits(self._packed, axis=1, count=len(self.moves)).view(np.bool_)

    @functools.cached_property
    def _packed(self) -> NDArray[np.uint8]:
        table = np.zeros((len(self), len(self.moves)), np.bool_)
        for row, strategy in zip(table, self.strategies, strict=True):
            row[np.searchsorted(self.moves, strategy.moves)] = True
        return np.packbits(table, axis=1)

    @functools.cached_property
    def tree(self) -> BidTree:
        """The form in which compiled code plays these arms."""
        return build_tree(self.moves, self.makes(), self.budget)

    def exploration(self, spiteful: bool = False) -> PrefixGraph:
        """The prefix graph, with its independence number and its solved exploration LP."""
        if spiteful not in self._graphs:
            self._graphs[spiteful] = PrefixGraph(self.names, self.moves, self.makes(), spiteful)
        return self._graphs[spiteful]
