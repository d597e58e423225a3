"""An episode of each PettingZoo and Gymnasium environment, under a policy that costs nothing."""

import numpy as np

from outbid.environments import AuctionEnv, NetworkEnv, VersusEnv
from outbid.scenarios import Congestion, DollarAuction

from .timing import Feature, Work


def _raise_to_seven(seen: dict[str, np.ndarray]) -> int:
    theirs = seen["observation"].item(1)
    return theirs + 1 if theirs < 7 else 0


def _bidders(rounds: int, bidders: int = 2) -> Work:
    def episode() -> None:
        env = AuctionEnv(DollarAuction(stake=13, budget=37, bidders=bidders), rounds=rounds)
        env.reset(seed=1)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else _raise_to_seven(seen))

    return Work(episode)


def _drivers(scale: int) -> Work:
    def episode() -> None:
        env = NetworkEnv(Congestion(network="grid(7,3)", drivers=1_000 * scale), rounds=100)
        env.reset(seed=1)
        actions = dict.fromkeys(env.agents, 0)
        while env.agents:
            env.step(actions)

    return Work(episode)


def _versus(game: DollarAuction | Congestion, rounds: int, episodes: int = 1) -> Work:
    def play() -> None:
        env = VersusEnv(game, "elp", rounds=rounds)
        bids = isinstance(game, DollarAuction)
        shortest = np.zeros(env.action_space.shape or (), np.int64)
        for seed in range(episodes):
            (seen, _), over = env.reset(seed=seed), False
            while not over:
                seen, _, over, _, _ = env.step(_raise_to_seven(seen) if bids else shortest)

    return Work(play)


FEATURES: dict[str, Feature] = {
    "AuctionEnv (rounds)": lambda n: _bidders(1_000 * n),
    "AuctionEnv (bidders)": lambda n: _bidders(300, 3 * n),
    "NetworkEnv (drivers)": _drivers,
    "VersusEnv in an auction (rounds)": lambda n: _versus(
        DollarAuction(stake=13, budget=37), 2_000 * n
    ),
    "VersusEnv in an auction (episodes)": lambda n: _versus(
        DollarAuction(stake=13, budget=37), 10, 100 * n
    ),
    "VersusEnv in a city (drivers)": lambda n: _versus(
        Congestion(network="grid(7,3)", drivers=5_000 * n), 100
    ),
}
