"""The adaptive ELP in plain NumPy, which sets its rate anew in every round."""

import functools

import numpy as np
from scipy.special import softmax

from support import brute_force


@functools.cache
def _auction_tables(game, arms, rival, starter):
    """Each arm's reward, and `reveals[f, g]`: whether f makes all of g's bids and its deferral."""
    rewards, bids = [], []
    for arm in arms:
        made = []

        def noted(mine, theirs, arm=arm, made=made):
            bid = arm(mine, theirs)
            if bid > theirs or (starter == 0 and not made):
                made.append(bid)
            return bid

        rewards.append(
            brute_force.reward(game, 0, *brute_force.last_bids(game, noted, rival, starter))
        )
        bids.append(made)
    return np.array(rewards), np.array([[f[: len(g)] == g for g in bids] for f in bids])


def plain_regret(game, arms, opponents, rounds, seed):
    """The regret per round, in profit, against an opponent that draws its strategy evenly."""
    arm_set, rivals = game.arm_set(arms), game.arm_set(opponents).strategies
    count, rng = len(arm_set), np.random.default_rng(seed)
    exploration = arm_set.exploration().mix[:count]
    losses, totals, gap, earned = np.zeros(count), np.zeros(count), 1.0, 0.0
    for played in range(rounds):
        rate, explore = np.log(count) / gap, min(0.5, (played + 1) ** -0.5)
        weights = softmax(-rate * losses)
        chances = (1 - explore) * weights + explore * exploration
        arm, rival = rng.choice(count, p=chances), rivals[rng.integers(len(rivals))]
        rewards, reveals = _auction_tables(game, arm_set.strategies, rival, int(rng.integers(2)))
        baseline = earned / played if played else 0.5
        estimates = np.where(reveals[arm], (baseline - rewards) / (chances @ reveals), 0)
        gap += weights @ estimates + np.log(weights @ np.exp(-rate * estimates)) / rate
        losses += estimates
        totals += rewards
        earned += rewards[arm]
    return (totals.max() - earned) / rounds * (game.stake + game.budget - 2)
