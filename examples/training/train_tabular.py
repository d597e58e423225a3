"""Learn a table of bids by Q-learning against three built-ins, then enter it in a tournament.

Run it with `python train_tabular.py`. It needs the `environments` extra.
"""

import numpy as np

import outbid
from outbid.environments import VersusEnv, observe
from outbid.scenarios import DollarAuction

GAME = DollarAuction(stake=10, budget=15)


def state(seen):
    """My last bid, and the bid to beat."""
    return tuple(seen["observation"][:2])


def best(values, seen):
    return int(np.where(seen["action_mask"], values[state(seen)], -np.inf).argmax())


def train(rivals=("escalator", "elp", "oneill"), episodes=150, seed=1):
    """The value of each action at each state, within one auction."""
    rng = np.random.default_rng(seed)
    values, visits = np.zeros((2, *[GAME.budget + 1] * 3))
    envs = [VersusEnv(GAME, rival, rounds=200) for rival in rivals]
    for episode in range(episodes):
        env = envs[episode % len(envs)]
        (seen, _), over = env.reset(seed=seed + episode), False
        while not over:
            action = best(values, seen)
            if rng.random() < 1 - episode / episodes:
                action = rng.choice(np.flatnonzero(seen["action_mask"]))
            after, reward, over, _, _ = env.step(action)
            if after["observation"][4] == seen["observation"][4]:  # The same auction goes on.
                reward += values[state(after)][best(values, after)]
            cell = (*state(seen), action)
            visits[cell] += 1
            values[cell] += (reward - values[cell]) / min(visits[cell], 100)
            seen = after
    return values


def compete(values, **options):
    def tabular(view):
        return best(values, observe(view, GAME)) or None  # Action 0 is a pass.

    entrants = [tabular, "escalator", "elp", "oneill", "random"]
    tournament = outbid.Tournament(GAME, entrants, rounds=200, repetitions=10)
    return outbid.Leaderboard(tournament.run(**options))


if __name__ == "__main__":
    print(
        compete(train()).table[["rank", "entrant", "score", "low", "high"]].to_string(index=False)
    )
