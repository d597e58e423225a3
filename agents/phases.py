"""The baseline that changes by the clock."""

from collections.abc import Hashable
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pydantic

from ..core.settings import Whole
from ..scenarios import Scenario
from ..scenarios.compiled import Longs, Record, inline
from ..scenarios.fleet import Fleet
from .base import MetaStrategy, Name, check_strategy
from .seat import Seat


class Timetable(Record):
    fleet: Fleet
    ends: Longs
    """How many rounds of a cycle are over when each phase ends."""

    @inline
    def choose(self, learner: int) -> int:
        phase, played = 0, self.fleet.round % self.ends[-1]
        while played >= self.ends[phase]:
            phase += 1
        return phase


class Phases(MetaStrategy):
    """Plays each of some strategies for a set number of rounds, in turn."""

    learns: ClassVar[bool] = False
    drives: ClassVar[bool] = False

    name: Name = "phases"
    strategies: tuple[Annotated[Any, pydantic.AfterValidator(check_strategy)], ...] = (
        "never",
        "oneill",
    )
    lengths: tuple[Annotated[Whole, pydantic.Field(ge=1, le=1_000_000_000)], ...] = (100, 100)
    """With one for each strategy, it starts over at the end. With one less, the last goes on."""

    @pydantic.model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.strategies) - len(self.lengths) not in (0, 1):
            raise ValueError("lengths needs a number for each strategy, or for all but the last")
        return self

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.strategies

    def learners(self, seat: Seat) -> Record:
        lengths = (*self.lengths, seat.fleet.rounds)[: len(self.strategies)]
        return Timetable(fleet=seat.fleet, ends=np.cumsum(lengths, dtype=np.int64))
