"""What every meta-strategy is, and how its compiled learners are wired to a game."""

import abc
import contextlib
import itertools
import unicodedata
from collections.abc import Hashable, Mapping
from typing import Annotated, Any, ClassVar

import pydantic

from ..core.errors import InputError
from ..core.settings import Settings, Spite
from ..scenarios.auction import DollarAuction
from ..scenarios.base import Arms, InformationRule, Scenario
from ..scenarios.compiled import Record
from ..scenarios.fleet import Hooks
from .seat import Seat
from .wiring import hooks_for


def _check_name(name: str) -> str:
    if not 1 <= len(name.strip()) <= 100:
        raise ValueError("must have from 1 to 100 characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise ValueError(f"can't hold line breaks or control characters, as {name!r} does")
    return name.strip()


def check_strategy(strategy: object) -> Hashable:
    """A strategy's name or function. A table becomes a function, which a cache can hold."""
    if isinstance(strategy, Mapping):
        bids = dict(strategy)

        def table(mine: int, theirs: int) -> Any:
            return bids.get((mine, theirs))

        return table
    if not (isinstance(strategy, str) or callable(strategy)):
        raise ValueError(f'a strategy is a name such as "ladder(1,1,20)", not {strategy!r}')
    return strategy


def _check_arms(arms: Any) -> Hashable:
    if isinstance(arms, str):
        return arms
    listed = getattr(arms, "strategies", arms)
    if not isinstance(listed, list | tuple):
        raise ValueError('must be "default", "thresholds" or a list of strategies')
    return tuple(map(check_strategy, listed))


Name = Annotated[str, pydantic.AfterValidator(_check_name)]
ArmChoice = Annotated[Any, pydantic.AfterValidator(_check_arms)]


class MetaStrategy(Settings, abc.ABC):
    """An entrant: a named way to play a whole match, with its settings.

    A subclass declares its settings as fields, and builds its compiled state in `learners`.
    """

    name: Name
    spite: Spite = 0.0
    """σ: its utility is (1 − |σ|) × its own payoff − σ × the others'."""

    learns: ClassVar[bool] = True
    """Whether it chooses among its arms. If not, it is compared with the game's default arms."""

    drives: ClassVar[bool] = True
    """Whether it can play in a network."""

    is_told_equilibrium: ClassVar[bool] = False
    """Whether it uses a network's solved equilibrium."""

    setup_timeout: ClassVar[int] = 120
    """The least seconds that it may take to get ready for a match. Compiling takes a while."""

    def arm_choice(self, game: Scenario) -> Hashable:
        """The arms that it asks the game for."""
        return "default"

    @property
    def side_information(self) -> InformationRule:
        return "none"

    @property
    def oracle_chance(self) -> float:
        """The chance with which it asks an oracle to reveal each of its arms."""
        return 0.0

    @abc.abstractmethod
    def learners(self, seat: Seat) -> Record:
        """Fresh state for one match: a Learner, or a Record for all of the seat's learners.

        A Record's methods are `choose(learner) -> arm` and `learn(learner, feedback)`. In an
        auction, `bid(mine, theirs) -> bid` may take the place of `choose`.
        """

    def connect(self, seat: Seat) -> Hooks:
        """Build the state for one match, and the hooks through which the game calls it."""
        return hooks_for(self.learners(seat), seat.fleet, self.name)

    def resolve(
        self, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> "MetaStrategy":
        """The meta-strategy that plays the next match. A plug-in loads its code here."""
        return self

    def describe(self) -> dict[str, Any]:
        """Its kind and settings, as JSON values."""
        settings = self.model_dump(mode="json", fallback=label)
        return {"agent": type(self).model_fields["name"].default, **settings}

    def identity(self, game: Scenario) -> list[Any]:
        """All that its play depends on. Raises InputError if it can't play this game."""
        game.check_spite(self.spite)
        if not self.drives:
            auction_of(game)
        if self.oracle_chance and not game.has_oracle():
            raise InputError("the oracle needs two bidders, with no noise and no purse")
        return [self.describe(), *(arms.identity() for arms in self._arm_sets(game))]

    def arm_names(self, game: Scenario) -> tuple[str, ...]:
        """Those of its arms or, if these change with its role in the game, of all that it has."""
        sets = [arms.names for arms in self._arm_sets(game)]
        return sets[0] if len(sets) == 1 else tuple(dict.fromkeys(itertools.chain(*sets)))

    def _arm_sets(self, game: Scenario) -> list[Arms]:
        roles = map(game.seen_from, range(game.rotation()))
        return [role.arm_set(self.arm_choice(role)) for role in roles]

    @property
    def is_built_in(self) -> bool:
        """Whether all the code that it runs in a match is Outbid's own."""
        return type(self).__module__.startswith("outbid.")


def auction_of(game: Scenario) -> DollarAuction:
    """The game, for an agent that only bids. Raises InputError for any other."""
    if not isinstance(game, DollarAuction):
        raise InputError("it only bids, so it needs an auction")
    return game


def label(value: Any) -> str:
    """What stands for a setting that is no JSON value."""
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


class Chooser(MetaStrategy):
    """A meta-strategy that can choose among any arms."""

    arms: ArmChoice = "default"

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.arms  # type: ignore[no-any-return]
