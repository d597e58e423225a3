"""PettingZoo environments, in which the user plays every seat."""

import array
import itertools
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv, ParallelEnv

from ..scenarios import Congestion, DollarAuction, InputError
from .episodes import OVER, RENDER_MODES, Episodes, Terms, checked
from .matches import OpenAuction, OpenNetwork, read_action
from .observations import Bidding, bidding_space, driving_space

MOST_AGENTS = 1_000_000


class AuctionEnv(AECEnv):  # type: ignore[misc]
    """A match of dollar auctions, a bid at a time. Action 0 passes, and action n bids n.

    Args:
        game: The auction, with any of its variants.
        **terms: `rounds`, `stop_chance`, `spite` (one, or one for each bidder) and `render_mode`.
    """

    metadata = {"name": "outbid_auction_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: DollarAuction | None = None, **terms: Any) -> None:
        self.game, given = DollarAuction() if game is None else game, Terms(**terms)
        checked(self.game, DollarAuction)
        self.render_mode = given.render_mode
        self.possible_agents = [f"bidder_{seat}" for seat in range(self.game.bidders)]
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._episodes = Episodes(OpenAuction, self.game, self.possible_agents, given)
        rounds, names = self._episodes.rounds, self.possible_agents
        self.observation_spaces = {name: bidding_space(self.game, rounds) for name in names}
        self.action_spaces: dict[str, Any] = {
            name: spaces.Discrete(self.game.budget + 1) for name in names
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        match = self._episodes.begin(seed)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in "ab")
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in "ab")
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        self.agent_selection = self.agents[match.turn]
        self._episodes.show()

    def observe(self, agent: str) -> Bidding:
        return self._episodes.match.observe(self._seats[agent])

    def step(self, action: Any) -> None:
        match = self._episodes.match
        if not self.agents:
            raise ResetNeeded(OVER)
        if match.turn < 0:
            self._was_dead_step(action)
            return
        played = match.round
        match.act(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        if match.round > played:
            self.rewards = {name: match.collect(seat) for name, seat in self._seats.items()}
            self._accumulate_rewards()
        else:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        if match.turn < 0:
            self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[max(match.turn, 0)]
        self._episodes.show()

    def render(self) -> str | None:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()


class NetworkEnv(ParallelEnv):  # type: ignore[misc]
    """A match on a network, with an agent for each driver. Its action is one of its routes.

    Args:
        game: The congestion game, with any of its variants.
        **terms: `rounds`, `stop_chance`, `spite` (one, or one for each seat) and `render_mode`.
    """

    metadata = {"name": "outbid_network_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: Congestion | None = None, **terms: Any) -> None:
        self.game, given = Congestion() if game is None else game, Terms(**terms)
        checked(self.game, Congestion)
        if self.game.shares:
            raise InputError("every driver here is yours, so leave out `shares`")
        self.render_mode, seats = given.render_mode, self.game.seats_for(1)
        self._counts = np.tile(self.game.arm_set().counts, seats)
        if (drivers := len(self._counts)) > MOST_AGENTS:
            raise InputError(
                f"an environment has up to {MOST_AGENTS:,} agents, not {drivers:,}; set `drivers`"
            )
        self.possible_agents = [f"driver_{driver}" for driver in range(drivers)]
        self.agents: list[str] = []
        self._drivers = {name: driver for driver, name in enumerate(self.possible_agents)}
        names = [f"seat_{seat}" for seat in range(seats)]
        self._episodes = Episodes(OpenNetwork, self.game, names, given)
        self._seen = driving_space(self.game, self._episodes.rounds)
        self._actions: dict[str, Any] = {}
        # Each step copies this, which is several times as fast as building a dictionary.
        self._going = dict.fromkeys(self.possible_agents, False)

    def observation_space(self, agent: str) -> spaces.Box:
        return self._seen

    def action_space(self, agent: str) -> Any:
        if agent not in self._actions:
            self._actions[agent] = spaces.Discrete(int(self._counts[self._drivers[agent]]))
        return self._actions[agent]

    def route_names(self, agent: str) -> tuple[str, ...]:
        """The nodes of each route that a driver may take."""
        arms = self.game.arm_set()
        return arms.names_of(self._drivers[agent] % len(arms.counts))

    def free_flow(self, agent: str) -> tuple[float, ...]:
        """The cost of each of those routes on empty roads."""
        arms = self.game.arm_set()
        return arms.of_pair(arms.pair.item(self._drivers[agent] % len(arms.counts))).free_flow

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self._episodes.begin(seed)
        self.agents = list(self.possible_agents)
        self._infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        self._episodes.show()
        return self._observe()[0], self._infos.copy()

    def step(self, actions: dict[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        match = self._episodes.match
        if not self.agents:
            raise ResetNeeded(OVER)
        routes = self._read(actions).reshape(len(match.players), -1)
        for player, own in zip(match.players, routes, strict=True):
            player.fleet.chosen[:] = own
        match.drive()
        if over := match.round == match.length:
            self.agents = []
        self._episodes.show()
        going = self._going
        ended = dict.fromkeys(going, True) if over else going.copy()
        return *self._observe(), ended, going.copy(), self._infos.copy()

    def _read(self, actions: dict[str, Any]) -> Any:
        names, counts = self.possible_agents, self._counts
        given: list[Any] = list(map(actions.get, names))
        try:
            routes = np.frombuffer(array.array("q", given), np.int64)
            if ((routes >= 0) & (routes < counts)).all():
                return routes
        except (TypeError, OverflowError):
            pass
        return np.array(list(map(read_action, given, counts.tolist(), names)))

    def _observe(self) -> tuple[dict[str, Any], dict[str, float]]:
        match, names = self._episodes.match, self.possible_agents
        seen, utilities = zip(*map(match.observe, range(len(match.players))), strict=True)
        observations: dict[str, Any] = self._going.copy()
        rewards: dict[str, Any] = self._going.copy()
        observations.update(zip(names, itertools.chain(*seen), strict=True))
        rewards.update(zip(names, np.concatenate(utilities).tolist(), strict=True))
        return observations, rewards

    def render(self) -> str | None:
        return self._episodes.render()

    def close(self) -> None:
        self._episodes.close()
