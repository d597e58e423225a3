"""What every meta-strategy is, and how its compiled learners are wired to a game."""

import abc
import contextlib
import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Hashable, Mapping
from typing import Annotated, Any, ClassVar, Protocol

import pydantic

from ..scenarios.base import Arms, Exploration, Scenario, SideInformation, blind
from ..scenarios.compiled import Record, Shorts2, hook_address, outline
from ..scenarios.errors import InputError
from ..scenarios.fleet import AHEAD, Feedback, Fleet, Hooks
from ..scenarios.settings import Settings, Share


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


@dataclasses.dataclass(frozen=True)
class Seat:
    """An entrant's place in one match."""

    game: Scenario
    arms: Arms
    fleet: Fleet
    seed: int
    position: int
    ledger: Shorts2 | None = None
    """In an auction with a plug-in: each round's starter and last bids, as the game fills it in."""
    informed: bool = True
    """False where the game's rules leave a learner only the result of the arm that it played."""

    def exploration(self, spiteful: bool) -> Exploration:
        """How to explore the seat's arms, given what the game reveals."""
        return self.arms.exploration(spiteful) if self.informed else blind(self.arms.counts)


class MetaStrategy(Settings, abc.ABC):
    """An entrant: a named way to play a whole match, with its settings.

    A subclass declares its settings as fields, and builds its compiled state in `learners`.
    """

    name: Name
    spite: Share = 0.0
    """σ: its utility is (1 − σ) × its own payoff − σ × the others'."""

    learns: ClassVar[bool] = True
    """Whether it chooses among its arms. If not, it is compared with the game's default arms."""

    setup_timeout: ClassVar[int] = 120
    """The least seconds that it may take to get ready for a match. Compiling takes a while."""

    def arm_choice(self, game: Scenario) -> Hashable:
        """The arms that it asks the game for."""
        return "default"

    @property
    def side_information(self) -> SideInformation:
        return "none"

    @property
    def tips(self) -> float:
        """The chance with which it asks an oracle to reveal each of its arms."""
        return 0.0

    @abc.abstractmethod
    def learners(self, seat: Seat) -> Record:
        """Fresh state for one match: a record with compiled `choose` and `learn` methods.

        They are `choose(learner) -> arm` and `learn(learner, feedback)`. In an auction,
        `bid(mine, theirs) -> bid` may take the place of `choose`. Any may be left out.
        """

    def connect(self, seat: Seat) -> Hooks:
        """Build the state for one match, and the hooks through which the game calls it."""
        state = self.learners(seat)
        state_type: type = type(state)
        return Hooks(state=state, fleet=seat.fleet, **_hooks(state_type))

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
        if self.tips and not game.has_oracle():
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


def label(value: Any) -> str:
    """What stands for a setting that is no JSON value."""
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


class Chooser(MetaStrategy):
    """A meta-strategy that can choose among any arms."""

    arms: ArmChoice = "default"

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.arms  # type: ignore[no-any-return]


class _Learners(Protocol):
    def choose(self, learner: int) -> int: ...
    def learn(self, learner: int, feedback: Feedback) -> None: ...
    def bid(self, mine: int, theirs: int) -> int: ...


def _choose(learners: _Learners, fleet: Fleet, _: int) -> int:
    legal = True
    for learner in range(fleet.size):
        arm = fleet.chosen[learner] = learners.choose(learner)
        legal &= (arm >= 0) & (arm < fleet.arms[learner])
    if len(fleet.ahead):
        legal &= _choose_ahead(learners, fleet)
    return int(legal)


@outline
def _choose_ahead(learners: _Learners, fleet: Fleet) -> bool:
    """Choose for the further rounds in which nothing will reach the fleet's one learner."""
    now, legal = fleet.round, True
    fleet.horizon = max(now + 1, min(fleet.due, now + AHEAD, fleet.rounds))
    for later in range(now + 1, fleet.horizon):
        fleet.round = later
        arm = fleet.ahead[later % AHEAD] = learners.choose(0)
        legal &= (arm >= 0) & (arm < fleet.arms[0])
    fleet.round = now
    return legal


def _learn(learners: _Learners, fleet: Fleet, _: int) -> int:
    for learner in range(fleet.size):
        learners.learn(learner, fleet.feedback(learner))
    return 1


def _bid(learners: _Learners, mine: int, theirs: int) -> int:
    return learners.bid(mine, theirs) + 1


@functools.cache
def _hooks(state: type) -> dict[str, Any]:
    adapters: dict[str, Any] = {
        "choose": (_choose, Fleet),
        "learn": (_learn, Fleet),
        "bid": (_bid, int),
    }
    return {
        f"on_{name}": hook_address(adapter, state, argument, int)
        for name, (adapter, argument) in adapters.items()
        if hasattr(state, name)
    }
