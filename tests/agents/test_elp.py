import numpy as np
import pytest

from outbid.agents import ELP, Exp3, Fixed, Malicious, ONeill, Random, ThresholdELP
from outbid.agents.elp import regret_bound, theory_rate
from outbid.scenarios import DollarAuction
from outbid.tournament.auction_match import AuctionMatch
from support import golden
from support.plain_elp import plain_regret

GAME = DollarAuction(stake=20, budget=50)


def logs(game, line_up, rounds, repetitions):
    return [AuctionMatch(game, line_up, rounds, 1, n).advance().log() for n in range(repetitions)]


def regret(game, line_up, rounds, repetitions=5):
    return np.mean([log.seats["regret"][0] for log in logs(game, line_up, rounds, repetitions)])


def test_the_theory_rate_and_its_bound_are_the_known_ones():
    for case in golden.cases("theory_beta"):
        setting = case["K"], case["alpha"], case["T"]
        assert theory_rate(*setting) == pytest.approx(case["beta"], abs=1e-10)
        assert regret_bound(*setting) == pytest.approx(case["regret_bound"])


@pytest.mark.parametrize(("stake", "budget"), [(5, 12), (10, 30), (13, 77), (50, 60), (100, 250)])
@pytest.mark.parametrize("opponent", ["oneill", "bait", "ladder(1,1,{s})", "ladder(2,3,{b})"])
def test_elp_has_at_most_a_fifth_of_exp3s_regret(stake, budget, opponent):
    game = DollarAuction(stake=stake, budget=budget)
    rival = Fixed(strategy=opponent.format(s=stake, b=budget))
    assert regret(game, [ELP(), rival], 20_000) <= regret(game, [Exp3(), rival], 20_000) / 5


@pytest.mark.parametrize("arms", ["default", "thresholds"])
def test_paper_tuning_stays_under_its_bound_and_is_sublinear_against_oneill(arms):
    arm_set, line_up = GAME.arm_set(arms), [ELP(tuning="paper", arms=arms), ONeill()]
    totals = []
    for rounds in (10_000, 100_000, 1_000_000):
        totals.append(rounds * regret(GAME, line_up, rounds, 1) / (GAME.stake + GAME.budget - 2))
        assert totals[-1] < regret_bound(len(arm_set), arm_set.exploration().independence, rounds)
    # Ten times the rounds would give ten times a linear regret, and 3.2 times a square root.
    assert totals[2] < 5 * totals[1]


def test_the_malicious_duel_nears_its_mixed_equilibrium():
    arms = ["ladder(1,3,5)", "ladder(2,1,5)", "ladder(3,2,5)"]
    game, line_up = DollarAuction(stake=10, budget=12), [ELP(arms=arms), Malicious(arms=arms)]
    played = logs(game, line_up, 100_000, 20)
    assert np.mean([log.seats["payoff"][0] for log in played]) == pytest.approx(1.832418, abs=0.05)
    assert np.mean([log.curves["nash_gap"][-1] for log in played]) < 0.2


@pytest.mark.parametrize("line_up", [[ELP(), Malicious()], [ELP(tuning="paper"), Exp3()]])
def test_ten_million_rounds_give_no_overflow(line_up):
    match = AuctionMatch(GAME, line_up, 10_000_000).advance()
    log = match.log()
    assert all(np.isfinite(values).all() for part in log for values in part.values())
    assert log.details["arms 0"][:, -1].sum() == 10_000_000
    for player in match.players:
        assert np.isfinite(player.learners.rows).all()
        assert player.learners.probability.sum() == pytest.approx(1)


@pytest.mark.parametrize("learner", [ELP(), ThresholdELP()])
def test_a_stake_of_a_thousand_is_learnt_too(learner):
    game = DollarAuction(stake=1_000, budget=2_500)
    (log,) = logs(game, [learner, ONeill()], 20_000, 1)
    # The starter's opening of 502 wins 498, and each player starts half of the auctions.
    assert log.seats["payoff"][0] == pytest.approx(249, rel=0.15)


def test_retuning_lazily_costs_little_beside_retuning_every_round():
    game = DollarAuction(stake=10, budget=30)
    rivals = [f"ladder(1,1,{limit})" for limit in range(2, 14)]
    plain = np.mean([plain_regret(game, "default", rivals, 2_000, seed) for seed in range(40)])
    assert regret(game, [ELP(), Random(arms=rivals)], 2_000, 300) == pytest.approx(plain, rel=0.2)
