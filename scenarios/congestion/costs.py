"""What a link costs, as a function of its flow.

One form covers affine, polynomial and BPR costs:

    cost = constant + Σ coefficient × (flow / capacity) ** power
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..compiled import Floats, Floats2, Record, inline, kernel


@inline
def _raise(base: float, power: float) -> float:
    """Most roads have the power 1 or 4, for which multiplying is several times as fast as pow."""
    if power == 4:
        return (base * base) * (base * base)
    if power == 3:
        return base * base * base
    if power == 1:
        return base
    return 1.0 if power == 0 else float(base**power)


class CostTable(Record):
    """The costs, as compiled code reads them. A flow must not be negative."""

    constant: Floats
    capacity: Floats
    coefficient: Floats2
    power: Floats2

    @inline
    def cost(self, link: int, flow: float) -> float:
        cost, load = self.constant[link], flow / self.capacity[link]
        for term in range(self.power.shape[1]):
            cost += self.coefficient[link, term] * _raise(load, self.power[link, term])
        return float(cost)

    @inline
    def slope(self, link: int, flow: float) -> float:
        """The cost's derivative. It is infinite at no flow if a power is below 1."""
        slope, load = 0.0, flow / self.capacity[link]
        for term in range(self.power.shape[1]):
            power = self.power[link, term]
            slope += self.coefficient[link, term] * power * _raise(load, power - 1)
        return float(slope / self.capacity[link])


NO_LINKS = CostTable(
    constant=np.zeros(0), capacity=np.zeros(0), coefficient=np.zeros((0, 1)), power=np.zeros((0, 1))
)


@kernel
def _costs_at(table: CostTable, flows: Floats, costs: Floats) -> None:
    for link in range(len(flows)):
        costs[link] = table.cost(link, flows[link])


@dataclasses.dataclass(frozen=True, eq=False)
class Costs:
    """Every link's cost. All numbers are finite, and none is negative.

    Capacities and powers are positive. A term with no effect has the power 1.
    """

    constant: Floats
    capacity: Floats
    coefficient: Floats2
    power: Floats2

    @classmethod
    def bpr(
        cls, free_flow: ArrayLike, capacity: ArrayLike, b: ArrayLike, power: ArrayLike
    ) -> "Costs":
        """free_flow × (1 + b × (flow / capacity) ** power), for each link.

        The capacity may be 0 only where the flow has no effect.
        """
        given = (np.asarray(each, np.float64) for each in (free_flow, capacity, b, power))
        time, room, factor, exponent = np.broadcast_arrays(*given)
        flat = (time * factor == 0) | (exponent == 0)
        return cls(
            constant=time + np.where(exponent == 0, time * factor, 0.0),
            capacity=np.where(flat, 1.0, room),
            coefficient=np.where(flat, 0.0, time * factor).reshape(-1, 1),
            power=np.where(flat, 1.0, exponent).reshape(-1, 1),
        )

    @classmethod
    def polynomial(cls, coefficients: Sequence[Sequence[float]]) -> "Costs":
        """For each link, a polynomial in its flow, with coefficients from the constant up."""
        table = np.zeros((len(coefficients), max([2, *map(len, coefficients)])))
        for row, given in zip(table, coefficients, strict=True):
            row[: len(given)] = given
        terms = table[:, 1:].copy()
        power = np.where(terms == 0, 1.0, np.arange(1.0, table.shape[1]))
        return cls(table[:, 0].copy(), np.ones(len(table)), terms, power)

    def __len__(self) -> int:
        return len(self.constant)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def table(self) -> CostTable:
        return CostTable(**self.__getstate__())

    def at(self, flows: ArrayLike) -> Floats:
        """Each link's cost at these flows."""
        costs = np.empty(len(self))
        _costs_at(self.table, np.broadcast_to(flows, len(self)).astype(np.float64), costs)
        return costs

    def potential(self, flows: Floats) -> float:
        """Beckmann's objective, the paper's Φ: the sum of the costs' integrals up to the flows."""
        mean_cost = dataclasses.replace(self, coefficient=self.coefficient / (1 + self.power))
        return float((mean_cost.at(flows) * flows).sum())

    def plus(self, constant: Floats | float, coefficient: Floats2 | float = 0.0) -> "Costs":
        """These costs with more of each term, or less. Rounding takes none below 0."""
        return dataclasses.replace(
            self,
            constant=(self.constant + constant).clip(min=0),
            coefficient=(self.coefficient + coefficient).clip(min=0),
        )

    def marginal(self) -> "Costs":
        """What one more trip costs everyone. Their equilibrium is the system optimum."""
        return dataclasses.replace(self, coefficient=self.coefficient * (1 + self.power))
