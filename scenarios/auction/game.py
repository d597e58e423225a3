"""The dollar auction as a scenario: its settings, and the way in to everything about it."""

import functools
from collections.abc import Hashable, Iterable
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from ..base import Scenario
from ..compiled import Floats2, Shorts4, interpreted
from ..errors import InputError
from ..settings import Whole
from .arms import NAMED_SETS, ArmSet
from .rules import Trace, final_bids, profit
from .strategies import Rule, Strategy, decode, from_rule, parse

StrategyLike = str | Strategy | Rule
ArmsLike = str | ArmSet | Iterable[StrategyLike]


class DollarAuction(Scenario):
    """Two players bid in turn for a stake, in whole units. Both pay their last bid."""

    table: ClassVar[str] = "auction"
    unit: ClassVar[str] = "profit per auction"
    function: ClassVar[str] = "bid"
    baseline: ClassVar[tuple[str, float] | None] = ("never bidding", 0.0)

    stake: Annotated[Whole, pydantic.Field(ge=2, le=1_000_000)] = 20
    budget: Annotated[Whole, pydantic.Field(ge=1, le=5_000)] = 50

    def title(self) -> str:
        return f"Dollar auction, stake {self.stake:,}, budget {self.budget:,}"

    def strategy(self, given: StrategyLike, name: str | None = None) -> Strategy:
        """A strategy from its name, a function of (mine, theirs), or a table of such states."""
        if isinstance(given, str):
            return parse(given, self.stake, self.budget)
        if isinstance(given, Strategy):
            if decode(given.moves)[2].max(initial=0) > self.budget:
                raise InputError(f"strategy {given.name} bids above the budget of {self.budget}")
            return given
        return from_rule(given, self.budget, name or getattr(given, "__name__", "table"))

    def arm_set(self, choice: ArmsLike | Hashable = "default") -> ArmSet:
        """The set named "default" or "thresholds", or that of a list of strategies."""
        if isinstance(choice, ArmSet):
            choice = choice.strategies
        if isinstance(choice, str):
            return _arm_set(self, choice.strip().lower())
        if not isinstance(choice, Iterable):
            raise InputError(f"arms must be a list of strategies, not {choice!r}")
        listed = (each if isinstance(each, Hashable) else self.strategy(each) for each in choice)
        return _arm_set(self, tuple(listed))

    def play(self, first: StrategyLike, second: StrategyLike, starter: int = 0) -> Trace:
        """One auction between two strategies, players 0 and 1."""
        trees = self.arm_set([first]).tree, self.arm_set([second]).tree
        return Trace.of(self.stake, trees, int(bool(starter)))

    def profits(self, rows: ArmsLike, columns: ArmsLike) -> tuple[Floats2, Floats2]:
        """Each player's expected profit for every pair of arms, with a fair coin for the start."""
        finals = endings(self.arm_set(rows), self.arm_set(columns)).astype(np.int64)
        mine, theirs, earn = finals[..., 0], finals[..., 1], interpreted(profit)
        return (
            earn(self.stake, mine, theirs).mean(axis=2),
            earn(self.stake, theirs, mine).mean(axis=2),
        )

    def utility_range(self, spite: float = 0.0) -> tuple[float, float]:
        """Bounds on utility, which a learner's rewards scale to 0 and 1."""
        lowest = -(1 - spite) * (self.budget - 1) - spite * (self.stake - 1)
        return lowest, lowest + self.budget + self.stake - 2


@functools.lru_cache(maxsize=1024)
def _arm_set(game: DollarAuction, choice: str | tuple[StrategyLike, ...]) -> ArmSet:
    if isinstance(choice, str):
        if choice not in NAMED_SETS:
            known = " or ".join(f'"{name}"' for name in NAMED_SETS)
            raise InputError(f"arms must be {known} or a list of strategies, not {choice!r}")
        return ArmSet(NAMED_SETS[choice](game.stake, game.budget), game.budget)
    return ArmSet(map(game.strategy, choice), game.budget)


@functools.lru_cache(maxsize=64)
def endings(rows: ArmSet, columns: ArmSet) -> Shorts4:
    """The last bids of every auction between two arm sets, by row, column, starter and player."""
    return final_bids(rows.tree, columns.tree)
