"""In each variant, ELP's estimates are unbiased, or it has bandit feedback."""

import itertools

import numpy as np
import pytest

from outbid.agents import ELP, Random
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch
from support import plain_auction as plain
from support.probe import take_over

ARMS = [
    "never",
    "oneill",
    "bait",
    "ladder(1,1,2)",
    "ladder(1,1,4)",
    "ladder(2,2,4)",
    "ladder(3,1,3)",
]
ARMS += ["defer(ladder(1,1,3))", "defer(ladder(1,1,4))"]
RIVALS = ["never", "ladder(1,1,6)", "defer(ladder(2,1,3))", "ladder(5,1,6)"]
CHANCES = np.arange(1, len(ARMS) + 1) / sum(range(len(ARMS) + 1))
each_tuning = pytest.mark.parametrize("tuning", ["adaptive", "paper"])


class Table:
    """An ELP in seat 0 and its rivals, who are all told which arms to play."""

    def __init__(self, game, **settings):
        rivals = [Random(name=f"rival {n}", arms=RIVALS) for n in range(1, game.bidders)]
        self.game, self.spite = game, settings.get("spite", 0)
        self.match = AuctionMatch(game, [ELP(arms=ARMS, **settings), *rivals], 1_000_000)
        take_over(self.match)

    def play(self, arms, purse=None):
        """One auction, and what ELP then estimates each arm's reward to be."""
        players, state = self.match.players, self.match.players[0].learners
        for player, arm in zip(players, arms, strict=True):
            player.fleet.chosen[0], player.state.purse = arm, 100
        players[0].state.purse = purse or 100
        state.probability[: len(ARMS)] = CHANCES
        state.losses[:] = state.baseline = 0
        return self.match.advance(1).auction, -state.losses[: len(ARMS)]

    def ending(self, arms, order, purse):
        strategies = [p.arms.strategies[a] for p, a in zip(self.match.players, arms, strict=True)]
        budgets = self.game.budgets or [self.game.budget] * len(arms)
        return plain.hold(strategies, order, budgets, [purse or 100, *budgets[1:]])

    def estimate(self, arms, order, purse):
        """Orders that give the same moves can't be told apart, by the learner either."""
        moves = self.ending(arms, order, purse)[0]
        for _ in range(500):
            trace, estimate = self.play(arms, purse)
            if (trace.starter, trace.moves) == (order[0], moves):
                return estimate
        raise AssertionError("that order of play never came")

    def rewards(self, rivals, order, purse=None):
        low, high = self.game.utility_range(self.spite)
        endings = [self.ending((arm, *rivals), order, purse)[1] for arm in range(len(ARMS))]
        utilities = np.array([plain.utility(self.game, bids, 0, self.spite) for bids in endings])
        return (utilities - low) / (high - low)


@each_tuning
@pytest.mark.parametrize(
    ("variant", "spite", "purse"),
    [
        ({"budget": 6, "bidders": 3, "payment": "all"}, 0, None),
        *(
            ({"budget": 6, "purse": 100}, spite, left)
            for spite in (0, 0.4)
            for left in (1, 2, 3, 5)
        ),
        *(({"budgets": each}, spite, None) for spite in (0, 0.4) for each in [(4, 6), (9, 6)]),
    ],
    ids=str,
)
def test_estimates_are_unbiased(variant, spite, purse, tuning):
    table = Table(DollarAuction(stake=4, **variant), tuning=tuning, spite=spite)
    seats, revealed = table.game.bidders, 0
    for rivals in itertools.combinations_with_replacement(range(len(RIVALS)), seats - 1):
        for order in itertools.permutations(range(seats)):
            estimates = [table.estimate((arm, *rivals), order, purse) for arm in range(len(ARMS))]
            assert CHANCES @ estimates == pytest.approx(table.rewards(rivals, order, purse))
            revealed += np.count_nonzero(estimates - np.diag(np.diag(estimates)))
    assert revealed


@each_tuning
@pytest.mark.parametrize(
    ("variant", "spite"),
    [({"bidders": 3}, 0), ({"bidders": 3, "payment": "all"}, 0.5), ({"noise": 0.2}, 0)],
    ids=str,
)
def test_feedback_is_bandit_where_a_pass_cannot_be_priced(variant, spite, tuning):
    game = DollarAuction(stake=4, budget=6, **variant)
    table, (low, high) = (
        Table(game, tuning=tuning, spite=spite, oracle=1),
        game.utility_range(spite),
    )
    for arms in itertools.product(range(len(ARMS)), *[range(len(RIVALS))] * (game.bidders - 1)):
        trace, estimate = table.play(arms)
        reward = (plain.utility(game, trace.bids, 0, spite) - low) / (high - low)
        assert 0 <= reward <= 1
        assert estimate == pytest.approx(np.eye(len(ARMS))[arms[0]] * reward / CHANCES)


@each_tuning
@pytest.mark.parametrize("variant", [{"budget": 6}, {"budgets": (4, 6)}], ids=str)
def test_the_oracle_leaves_estimates_unbiased(variant, tuning):
    """An arm's estimate depends on the oracle only by whether it told of that arm."""
    game, chance = DollarAuction(stake=4, **variant), 0.3
    table, told_counts = Table(game, tuning=tuning, oracle=chance, spite=0.2), []
    oracle = table.match.players[0].fleet.oracle
    for rival in range(len(RIVALS)):
        estimates = np.full((2, 2, len(ARMS), len(ARMS)), np.nan)
        for arm in range(len(ARMS)):
            while np.isnan(estimates[:, :, arm]).any():
                trace, estimate = table.play((arm, rival))
                told = np.isin(range(len(ARMS)), oracle.arms[: oracle.count]).astype(int)
                estimates[trace.starter, told, arm, range(len(ARMS))] = estimate
                told_counts.append(oracle.count)
        for starter, (silent, telling) in enumerate(estimates):
            mean = CHANCES @ ((1 - chance) * silent + chance * telling)
            assert mean == pytest.approx(table.rewards([rival], (starter, 1 - starter)))
    assert np.mean(told_counts) / len(ARMS) == pytest.approx(chance, abs=0.03)
