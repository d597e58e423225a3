"""The prefix graph: which arms reveal which, whatever the opponent does.

Arm g is a prefix of f if it bids as f does or passes, at every state, and opens as f does. The arm
that never bids is a prefix of every arm, unless the learner is spiteful: it can't tell what its
opponent would have earned after a deferral.
"""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..compiled import Bits2, Floats, Longs
from ..compiled.simd import zeros
from ..compiled.vectors import bit_rows
from ..feedback_graphs import antichain_size
from .strategies import ANY, decode, encode

if TYPE_CHECKING:
    import networkx as nx


class PrefixGraph:
    """`reveals[f, g]` says that playing f reveals g's result. Every arm reveals itself."""

    def __init__(
        self, names: Sequence[str], moves: Longs, makes: NDArray[np.bool_], spiteful: bool
    ) -> None:
        self.names = names
        mine, theirs, bids = decode(moves)
        general = encode(ANY, theirs, bids)
        twin = np.searchsorted(moves, general).clip(max=len(moves) - 1)
        twinned = np.flatnonzero((moves[twin] == general) & (mine != ANY))
        covers = makes.copy()
        covers[:, twinned] |= makes[:, twin[twinned]]
        is_prefix = _includes(covers, makes)
        opens = np.count_nonzero(makes[:, theirs == 0], axis=1)
        # An arm with no first bid never reaches whatever other moves it has.
        first_bids = makes[:, (mine == 0) | (mine == ANY)]
        self.idle = np.logical_and(~first_bids.any(axis=1), not spiteful)
        self.reveals: NDArray[np.bool_] = is_prefix & ((opens[:, None] == opens) | self.idle)

        # The relation is transitive, so the LP's solution is uniform over the maximal arms.
        alike = self.reveals & self.reveals.T
        self._distinct = alike.argmax(axis=0) == np.arange(len(names))
        self.maximal = np.flatnonzero(self._distinct & ~(self.reveals & ~alike).any(axis=0))
        self.coverage = 1 / len(self.maximal)
        self.mix: Floats = zeros(len(names))
        self.mix[self.maximal] = self.coverage

    @functools.cached_property
    def independence(self) -> int:
        """The size of the largest set of arms of which none reveals another."""
        return antichain_size(self.reveals[np.ix_(self._distinct, self._distinct)])

    @functools.cached_property
    def revealed_by(self) -> Bits2:
        """For each arm, the set of arms that reveal it."""
        return bit_rows(self.reveals.T)

    def to_networkx(self) -> "nx.DiGraph[str]":
        """An edge from each arm's name to each other arm that it reveals."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.names)
        edges = np.argwhere(self.reveals).tolist()
        graph.add_edges_from((self.names[f], self.names[g]) for f, g in edges if f != g)
        return graph


def _includes(outer: NDArray[np.bool_], inner: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each row of `outer` has all that each row of `inner` has."""
    outer, inner = (np.pad(each, [(0, 0), (1, 1)]) for each in (outer, inner))
    outer[:, 0] = inner[:, 0] = True
    # An outer row's first gap settles most pairs, and all among thresholds.
    gaps, lasts = outer.argmin(axis=1), inner.shape[1] - 1 - inner[:, ::-1].argmax(axis=1)
    included: NDArray[np.bool_] = lasts < gaps[:, None]
    unsettled = ~(included | inner.T[gaps]).all(axis=1)
    if unsettled.any():
        lacks = (~outer[unsettled]).astype(np.float32)
        included[unsettled] = lacks @ inner.T.astype(np.float32) == 0
    return included
