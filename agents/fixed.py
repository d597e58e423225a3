"""The baseline that never changes."""

from collections.abc import Hashable
from typing import Annotated, Any, ClassVar

import pydantic

from ..scenarios.base import Scenario
from ..scenarios.compiled import Record
from .base import MetaStrategy, Name, check_strategy
from .seat import Seat


class Unchanging(Record):
    """With no `choose`, every learner stays on the arm that it has: at first, arm 0."""


class Fixed(MetaStrategy):
    """Plays one strategy in every auction, or its route that is "shortest" when empty."""

    learns: ClassVar[bool] = False

    name: Name = "fixed"
    strategy: Annotated[Any, pydantic.AfterValidator(check_strategy)]

    def arm_choice(self, game: Scenario) -> Hashable:
        return (self.strategy,)

    def learners(self, seat: Seat) -> Record:
        return Unchanging()
