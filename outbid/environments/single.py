"""A Gymnasium environment, in which the user plays one seat against Outbid's agents."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from ..agents import entrant
from ..agents.faults import FaultError
from ..agents.plugins.plugin import refuse_isolated
from ..agents.registry import AgentLike
from ..scenarios import Congestion, DollarAuction, InputError
from .episodes import OVER, RENDER_MODES, Episodes, Terms, checked
from .matches import OpenAuction, OpenNetwork, read_action
from .observations import bidding_space, driving_space


class VersusEnv(gymnasium.Env[Any, Any]):
    """One entrant's side of a match. The rivals start afresh in each episode, and learn within it.

    In an auction a step is one answer. In a network it is a route for each of the seat's drivers.

    Args:
        game: An auction or a congestion game.
        rivals: An agent for all the other seats, or a list with one for each.
        name: The entrant's name, on which a match's random draws depend.
        **terms: `rounds`, `stop_chance`, `spite` and `render_mode`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        game: DollarAuction | Congestion,
        rivals: AgentLike | Sequence[AgentLike] = "elp",
        name: str = "learner",
        **terms: Any,
    ) -> None:
        checked(game, DollarAuction, Congestion)
        listed: Any = rivals
        if not isinstance(rivals, list | tuple):
            listed = [rivals] * (game.seats_for(2) - 1)
        seats, given = 1 + len(listed), Terms(**terms)
        if seats != game.seats_for(seats):
            others = game.seats_for(seats) - 1
            raise InputError(f"rivals: the game has seats for {others}, not {len(listed)}")
        line_up, self.render_mode = [entrant(each) for each in listed], given.render_mode
        names = [name, *(each.name for each in line_up)]
        game.absent(names)  # It refuses shares that don't fit these names.
        self.game = game.for_roster(names, given.rounds or game.rounds)
        for each in line_up:
            refuse_isolated(each)
            each.identity(self.game)  # It refuses a game that it can't play.
        model = OpenAuction if isinstance(game, DollarAuction) else OpenNetwork
        self._episodes: Episodes[Any] = Episodes(model, self.game, [name], given, line_up)
        self._over, rounds = False, self._episodes.rounds
        if isinstance(self.game, DollarAuction):
            self.observation_space = bidding_space(self.game, rounds)
            self.action_space = spaces.Discrete(self.game.budget + 1)
        else:
            self._counts = self.game.arm_set().counts
            self.observation_space = driving_space(self.game, rounds, len(self._counts))
            self.action_space = spaces.MultiDiscrete(self._counts)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        match = self._episodes.begin(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._over = False
        self._episodes.show()
        seen = match.observe(0)
        return seen if isinstance(match, OpenAuction) else seen[0], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        match, info = self._episodes.match, {}
        if self._over:
            raise ResetNeeded(OVER)
        try:
            if isinstance(match, OpenAuction):
                match.act(action)
                seen = match.observe(0)
            else:
                match.players[0].fleet.chosen[:] = self._read(action)
                match.drive()
                seen, info["rewards"] = match.observe(0)
        except FaultError:
            self.close()  # The round is half played.
            raise
        self._over = match.round == match.length
        self._episodes.show()
        return seen, match.collect(0), self._over, False, info

    def _read(self, action: Any) -> Any:
        routes, counts = np.asarray(action), self._counts
        if routes.shape != counts.shape or routes.dtype.kind not in "iu":
            raise InputError(
                f"an action has a whole number for each of {len(counts):,} drivers, "
                f"not {action!r:.60}"
            )
        if (wrong := (routes < 0) | (routes >= counts)).any():
            driver = wrong.argmax()
            read_action(routes.item(driver), counts[driver], f"driver {driver}")
        return routes

    def action_masks(self) -> Any:
        """Which actions are legal now, in the form that maskable learners ask for."""
        if isinstance(match := self._episodes.match, OpenAuction):
            return match.observe(0)["action_mask"].astype(np.bool_)
        return np.ones(self._counts.sum(), np.bool_)

    def render(self) -> Any:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()
