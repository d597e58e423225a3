"""What the environments share: one match an episode, its seed, its rendering and its end."""

import secrets
import weakref
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from gymnasium.error import ResetNeeded

from ..agents import MetaStrategy
from ..core.settings import Settings, Share, Spite
from ..scenarios import InputError, Scenario
from ..tournament.match import Match, Rounds
from .matches import Outsider

RENDER_MODES = ["ansi", "human"]
OVER = "the episode is over: call reset()"

Played = TypeVar("Played", bound=Match)


class Terms(Settings):
    """The settings that every environment takes."""

    rounds: Rounds | None = None
    stop_chance: Share = 0.0
    spite: Spite | tuple[Spite, ...] = 0.0
    render_mode: Literal["ansi", "human"] | None = None


def checked(game: Any, *kinds: type[Scenario]) -> None:
    if not isinstance(game, kinds):
        wanted = " or ".join(f"{kind.__name__}(...)" for kind in kinds)
        raise InputError(f"the game must be a {wanted}, not {game!r:.60}")


class Episodes(Generic[Played]):
    """The matches of one line-up, in which the outsiders come first."""

    def __init__(
        self,
        model: type[Played],
        game: Scenario,
        names: Sequence[str],
        terms: Terms,
        rivals: Sequence[MetaStrategy] = (),
    ) -> None:
        spites = terms.spite if isinstance(terms.spite, tuple) else [terms.spite] * len(names)
        if len(spites) != len(names):
            raise InputError(f"spite must be one number, or one for each of {len(names)} seats")
        game.check_spite(min(spites))
        outsiders = [Outsider(name=n, spite=s) for n, s in zip(names, spites, strict=True)]
        self.rounds = terms.rounds or game.rounds
        self._model, self._game, self._terms = model, game, terms
        self._line_up = [*outsiders, *rivals]
        self._seed, self._repetition = secrets.randbits(63), -1
        self._match: Played | None = None

    def begin(self, seed: int | None) -> Played:
        """Start a tournament's first repetition with this seed or, with none, its next one."""
        if seed is not None:
            if not isinstance(seed, int | np.integer) or seed < 0:
                raise InputError(f"a seed is a whole number from 0 up, not {seed!r:.60}")
            self._seed, self._repetition = int(seed), -1
        self.close()
        self._repetition += 1
        setup = self.rounds, self._seed, self._repetition, self._terms.stop_chance
        self._match = self._model(self._game, self._line_up, *setup)
        # A plug-in's code must be unloaded even if nobody calls `close`.
        self._end = weakref.finalize(self, self._match.close)
        return self._match

    @property
    def match(self) -> Played:
        if self._match is None:
            raise ResetNeeded("no episode is under way: call reset() first")
        return self._match

    def render(self) -> str | None:
        """The state as text, which is printed in the "human" mode."""
        text = "\n".join(self.match.narrate())
        if self._terms.render_mode != "human":
            return text
        print(text)
        return None

    def show(self) -> None:
        if self._terms.render_mode == "human":
            self.render()

    def close(self) -> None:
        if self._match is not None:
            self._match = None
            self._end()
