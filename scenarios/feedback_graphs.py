"""Measures of a feedback graph, in which an edge f → g says that playing f reveals g.

SciPy and networkx are imported where they are used: a tournament seldom needs them, and they take
longer to load than it takes to play.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from .zero_sum import solve_zero_sum

if TYPE_CHECKING:
    import networkx as nx

Arm = TypeVar("Arm", bound=Hashable)


def antichain_size(order: NDArray[np.bool_]) -> int:
    """The most unrelated elements of a partial order, by Dilworth's theorem."""
    from scipy.sparse import csgraph, csr_array

    strict = csr_array(order & ~np.eye(len(order), dtype=np.bool_))
    return int(np.count_nonzero(csgraph.maximum_bipartite_matching(strict) < 0))


def independence_number(graph: "nx.Graph[Arm]") -> int:
    """The size of the largest set of arms with no edge among them, whatever its direction.

    The search is exact, and exponential on some graphs. A prefix graph knows its own.
    """
    import networkx as nx

    return int(nx.max_weight_clique(nx.complement(nx.Graph(graph)), weight=None)[1])


def exploration_lp(graph: "nx.Graph[Arm]") -> tuple[dict[Arm, float], float]:
    """The mix q that makes the least chance of an arm being revealed greatest, and that chance."""
    import networkx as nx

    reveals = nx.to_numpy_array(graph, weight=None)
    np.fill_diagonal(reveals, 1)
    solution = solve_zero_sum(reveals)
    return dict(zip(graph, solution.rows.tolist(), strict=True)), solution.value
