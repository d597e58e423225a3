import functools
import runpy
from pathlib import Path

import pandas as pd
import pytest

import outbid
from outbid.agents import Fixed, Random
from outbid.experiments import EXPERIMENTS, lower_bound, malicious, mirror_descent, oneill, regret
from outbid.experiments.shared_setup import Lab
from outbid.scenarios import DollarAuction

DOCS = Path(__file__).parents[2] / "docs"


@functools.cache
def quick(name):
    return EXPERIMENTS[name](Lab(quick=True))


def verdicts(outcome, words):
    return [each.holds for each in outcome.claims if words in each.claim]


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("oneill", "", ["true"] * 6),
        ("regret", "Corollary 3", ["vacuous", "vacuous", "true", "true"]),
        ("lower-bound", "minimum degree", ["true"]),
        ("random-graph", "The oracle reveals", ["true"]),
        ("random-graph", "Theorem 5", ["vacuous", "vacuous"]),
        ("random-graph", "adaptive", ["true"]),
        ("threshold", "α = 1", ["true"]),
        ("threshold", "Corollary 7", ["true"]),
        ("malicious", "Theorem 8", ["vacuous", "true"]),
        ("mirror-descent", "Lemma 3", ["vacuous", "true"]),
        ("mirror-descent", "Theorem 4", ["vacuous", "vacuous"]),
        ("mirror-descent", "n = 32: the potential comes", ["true"]),
    ],
)
def test_what_theory_settles_comes_out_so_at_small_sizes(name, words, expected):
    assert verdicts(quick(name), words) == expected


@pytest.mark.parametrize(
    ("module", "part", "broken", "words"),
    [
        (oneill, "ONeill", lambda: Fixed(name="timid", strategy="threshold(12)"), "In play"),
        (malicious, "Malicious", lambda arms, tuning: Random(arms=arms), "adaptive: the duality"),
        (lower_bound, "EDGE", 1e-4, "Theorem 4, Exp3"),
        (mirror_descent, "STEP", 1e-6, "n = 32: the potential comes"),
        (mirror_descent, "STEP", 1e-6, "n = 32: the mean cost"),
    ],
)
def test_a_claim_fails_where_its_premise_is_broken(module, part, broken, words, monkeypatch):
    monkeypatch.setattr(module, part, broken)
    assert verdicts(module.run(Lab(quick=True)), words) == ["false"]


def test_regret_is_a_total_of_scaled_rewards():
    game, rival = DollarAuction(stake=20, budget=50), Fixed(name="rival", strategy="never")
    (row,) = Lab().duels(game, Fixed(strategy="never"), rival, 680, 1)
    assert row["regret"] == pytest.approx(680 * 19 / 68)  # Bidding 1 would have won 19.


@pytest.mark.parametrize("count", [1, 4, 32])
def test_chains_change_the_independence_number_and_no_profit(count):
    game, rivals = DollarAuction(budget=100), ["ladder(1,1,5)", "ladder(1,1,50)"]
    arms, plain = regret.chains(game, count), [f"ladder(1,1,{limit})" for limit in range(1, 33)]
    assert game.arm_set(arms).exploration().independence == count
    assert (game.profits(arms, rivals)[0] == game.profits(plain, rivals)[0]).all()


def test_the_adversary_favours_one_clique_by_its_edge():
    opponent = lower_bound.adversary(favoured=2, edge=0.2)
    for opening, chance in ((1, 0.5), (2, 0.7)):
        bidder = Fixed(strategy=f"ladder({opening},1,{opening})")
        (row,) = Lab().duels(lower_bound.GAME, bidder, opponent, 40_000, 1)
        assert row["payoff"] / lower_bound.GAME.stake == pytest.approx(chance, abs=0.01)


def test_results_follow_the_seed():
    first, again, other = (outbid.reproduce("threshold", seed=s, quick=True) for s in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_page_has_a_place_for_each_table_and_figure(name):
    filled = runpy.run_path(str(DOCS / "reproductions/rebuild.py"))["filled"]
    claims = pd.DataFrame(quick(name).claims).assign(measured="anew")
    claims.insert(0, "experiment", name)
    page = filled((DOCS / "reproductions.md").read_text("utf-8"), claims)
    assert page.count("| anew |") == len(claims)
    assert filled(page, claims) == page
    assert all(f"(reproductions/{stem}.svg)" in page for stem in quick(name).figures)
