"""Each learner beside a plain one that sees the same rewards, and against its proved regret."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

from outbid import InputError, entrant
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch
from support.plain_auction import hold, utility

ARMS = ["never", "ladder(1,1,3)", "ladder(2,2,6)", "oneill", "allin"]
RIVALS = ["never", "ladder(1,1,2)", "ladder(3,1,4)"]
K, ROUNDS = len(ARMS), 150


def seated(agent, feedback, rounds=ROUNDS, repetition=0):
    game = DollarAuction(stake=8, budget=10, feedback=feedback)
    line_up = [entrant(agent, arms=ARMS), entrant("random", arms=RIVALS)]
    return AuctionMatch(game, line_up, rounds, repetition=repetition)


def rounds_of(match):
    """The arm that the learner played in each round, and what every arm would have earned."""
    game = match.game
    low, high = game.utility_range()
    while match.running:
        starter = match.advance(1).auction.starter
        arm, rival = (int(each.fleet.chosen[0]) for each in match.players)
        pairs = ([game.strategy(each), game.strategy(RIVALS[rival])] for each in ARMS)
        endings = (hold(pair, [starter, 1 - starter], [game.budget] * 2)[1] for pair in pairs)
        yield arm, np.array([(utility(game, bids, 0, 0) - low) / (high - low) for bids in endings])


def hedge(losses, last, regrets, t, full):
    return special.softmax(-math.sqrt((8 if full else 2 / K) * math.log(K) / ROUNDS) * losses)


def optimistic(losses, last, regrets, t, full):
    return special.softmax(-0.5 * (losses + last))


def implicit_rate(full):
    return math.sqrt(2 * math.log(K) / (ROUNDS * (1 if full else K)))


def exp3_ix(losses, last, regrets, t, full):
    return special.softmax(-implicit_rate(full) * losses)


def tsallis(losses, last, regrets, t, full):
    def weights(level):
        return 4 / (2 / math.sqrt(t) * (losses - level)) ** 2

    return weights(optimize.brentq(lambda x: weights(x).sum() - 1, -1e9, losses.min() - 1e-9))


def matching(losses, last, regrets, t, full):
    positive = regrets.clip(min=0)
    return positive / positive.sum() if positive.sum() > 1e-12 else np.full(K, 1 / K)


@pytest.mark.parametrize("feedback", ["bids", "full"])
@pytest.mark.parametrize(
    ("agent", "plain"),
    [
        ("hedge", hedge),
        (entrant("hedge", rate=0.5, optimistic=True), optimistic),
        ("exp3-ix", exp3_ix),
        ("tsallis-inf", tsallis),
        ("regret-matching", matching),
    ],
)
def test_its_chances_are_those_of_a_plain_learner(agent, plain, feedback):
    match, full = seated(agent, feedback), feedback == "full"
    losses, last, regrets = np.zeros((3, K))
    for t, (arm, rewards) in enumerate(rounds_of(match), 1):
        weights = plain(losses, last, regrets, t, full)
        explore = min(1, 0.5 * (K / t) ** (1 / 3)) * (plain is matching and not full)
        chances = (1 - explore) * weights + explore / K
        assert match.players[0].probabilities == pytest.approx(chances, abs=1e-4)
        seen = np.ones(K) if full else np.eye(K)[arm]
        bias = implicit_rate(full) / 2 * (plain is exp3_ix)
        last = (1 - rewards) * seen / ((1 if full else chances[arm]) + bias)
        losses, regrets = losses + last, regrets + weights @ last - last


def test_hedge_with_an_infinite_rate_is_fictitious_play():
    totals = np.zeros(K)
    for arm, rewards in rounds_of(seated(entrant("hedge", rate=math.inf), "full")):
        assert totals[arm] == pytest.approx(totals.max())
        totals += rewards


def test_ucb1_tries_each_arm_and_then_plays_the_highest_bound():
    totals, counts = np.zeros((2, K))
    for t, (arm, rewards) in enumerate(rounds_of(seated("ucb1", "bids"))):
        if t < K:
            assert counts[arm] == 0
        else:
            bounds = totals / counts + np.sqrt(2 * math.log(t) / counts)
            assert bounds[arm] == pytest.approx(bounds.max())
        totals[arm] += rewards[arm]
        counts[arm] += 1


def test_thompson_plays_each_arm_as_often_as_its_posterior_is_the_best():
    rng, (played, expected) = np.random.default_rng(0), np.zeros((2, K))
    for repetition in range(10):
        totals, counts = np.full(K, 0.5), np.ones(K)
        for arm, rewards in rounds_of(seated("thompson", "bids", repetition=repetition)):
            draws = rng.normal(totals / counts, 0.5 / np.sqrt(counts), (500, K))
            expected += np.bincount(draws.argmax(axis=1), minlength=K) / 500
            played[arm] += 1
            totals[arm] += rewards[arm]
            counts[arm] += 1
    assert stats.chisquare(played, expected).pvalue > 0.01


T = 20_000


def gaps():
    game = DollarAuction(stake=8, budget=10)
    means = game.profits(ARMS, RIVALS)[0].mean(axis=1) / np.ptp(game.utility_range())
    return np.sort(means.max() - means)[1:]


@pytest.mark.parametrize(
    ("agent", "feedback", "bound"),
    [
        ("ucb1", "bids", lambda: sum(8 * math.log(T) / gaps() + (1 + math.pi**2 / 3) * gaps())),
        # Its theorem leaves the constant open. Here it is 1.
        ("thompson", "bids", lambda: math.sqrt(K * T * math.log(K))),
        ("exp3-ix", "bids", lambda: 2 * math.sqrt(2 * K * T * math.log(K))),
        ("tsallis-inf", "bids", lambda: 4 * math.sqrt(K * T) + 1),
        ("hedge", "bids", lambda: math.sqrt(2 * K * T * math.log(K))),
        ("hedge", "full", lambda: math.sqrt(T * math.log(K) / 2)),
        ("regret-matching", "full", lambda: math.sqrt(K * T)),
    ],
)
def test_its_regret_is_within_the_known_bound_which_random_play_breaks(agent, feedback, bound):
    def regret(player):
        logs = (seated(player, feedback, T, n).advance().log() for n in range(5))
        return np.mean([log.seats["regret"][0] for log in logs]) * T / 16

    assert regret(agent) < bound() < regret("random")


def test_a_class_sees_every_arm_unless_its_opponent_has_none():
    counts = []

    class Counting:
        def __init__(self, seat):
            pass

        def choose(self):
            return 0

        def learn(self, feedback):
            counts.append(len(feedback.losses))

    game = DollarAuction(feedback="full")
    for rival, expected in (("oneill", 26), ("elp", 26), ("escalator", 1)):
        counts.clear()
        with AuctionMatch(game, [Counting, rival], 30) as match:
            match.advance()
        assert min(counts) == expected


def test_full_feedback_is_refused_where_arms_do_not_decide_an_auction():
    with pytest.raises(InputError, match="needs two bidders"):
        DollarAuction(feedback="full", noise=0.1)
