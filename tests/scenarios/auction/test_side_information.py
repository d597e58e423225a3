import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbid.scenarios import DollarAuction
from support import brute_force, golden
from support.probe import Probe


@pytest.mark.parametrize("spite", [0, 1])
def test_a_trace_reveals_the_known_counterfactuals_and_no_others(spite):
    for case in golden.cases("counterfactuals"):
        game, names = DollarAuction(stake=case["s"], budget=case["b"]), list(case["replayed"])
        probe = Probe(game, names, [case["opponent"]], "trace", spite)
        probe.play(names.index(case["played"]), 0, case["starter"])
        low, high = game.utility_range(spite)
        found = {names[arm]: low + (high - low) * r for arm, (r, _) in probe.observations().items()}
        known = {name: each for name, each in case["replayed"].items() if each}
        utilities = {name: -theirs if spite else own for name, (own, theirs) in known.items()}
        assert found == pytest.approx(utilities), case
        for name, profits in case["truth"].items():
            assert list(game.play(name, case["opponent"], case["starter"]).profits) == profits


@pytest.mark.parametrize(
    ("rule", "spite", "total"),
    [("trace", 0, "trace_cases"), ("trace", 1, "trace_cases"), ("prefix", 0, "repaired_cases")],
)
def test_the_repaired_lemma_is_never_wrong_among_all_strategies(rule, spite, total):
    (case,) = golden.cases("lemma1_census")
    game, tables = DollarAuction(stake=case["s"], budget=case["b"]), brute_force.all_tables(3)
    functions = [brute_force.as_function(table) for table in tables]
    probe, count = Probe(game, tables, tables, rule, spite), 0
    for opponent, starter in itertools.product(range(len(tables)), (0, 1)):
        truth = true_rewards(game, spite, functions, functions[opponent], starter)
        for played in range(len(tables)):
            probe.play(played, opponent, starter)
            seen = probe.observations()
            assert all(abs(reward - truth[arm]) < 1e-12 for arm, (reward, _) in seen.items())
            count += len(seen)
    assert count == case[total]


@pytest.mark.parametrize("rule", ["trace", "prefix"])
@pytest.mark.parametrize("case", golden.cases("estimators"))
def test_the_estimators_have_the_known_denominators_and_means(case, rule):
    game, chances = DollarAuction(stake=case["s"], budget=case["b"]), np.array(case["P"])
    probe = Probe(game, case["arms"], [case["opponent"]], rule)
    assert probe.mean_estimate(0, case["starter"], chances) == pytest.approx(case["true_reward"])
    for arm, expected in enumerate(case[f"{rule}_observation_probability"]):
        probe.play(arm, 0, case["starter"])
        assert chances[probe.observations()[arm][1]].sum() == pytest.approx(expected)


def true_rewards(game, spite, arms, opponent, starter):
    endings = (brute_force.last_bids(game, arm, opponent, starter) for arm in arms)
    return [brute_force.reward(game, spite, *bids) for bids in endings]


def assert_unbiased(game, arms, opponents, rule, spite):
    arms, opponents = game.arm_set(arms).strategies, game.arm_set(opponents).strategies
    probe = Probe(game, arms, opponents, rule, spite)
    chances = np.random.default_rng(0).dirichlet(np.full(len(arms), 2))
    for (index, opponent), starter in itertools.product(enumerate(opponents), (0, 1)):
        truth = true_rewards(game, spite, arms, opponent, starter)
        assert probe.mean_estimate(index, starter, chances) == pytest.approx(truth, abs=1e-9)


@pytest.mark.parametrize("spite", [0, 0.4, 1])
@pytest.mark.parametrize("rule", ["trace", "prefix"])
@pytest.mark.parametrize(
    ("stake", "budget", "arms", "opponents"),
    [
        (5, 12, "default", "default"),
        (20, 70, "thresholds", ["bait", "ladder(1,1,66)", "oneill", "never"]),
        (3, 3, brute_force.all_tables(3), "default"),
        (2, 1, "default", "default"),
    ],
)
def test_the_estimators_are_unbiased(stake, budget, arms, opponents, rule, spite):
    assert_unbiased(DollarAuction(stake=stake, budget=budget), arms, opponents, rule, spite)


@given(st.data(), st.sampled_from(["trace", "prefix"]), st.sampled_from([0, 0.4, 1]))
def test_the_estimators_are_unbiased_on_any_tables(data, rule, spite):
    tables = data.draw(st.lists(brute_force.tables(6), min_size=1, max_size=4))
    cuts = data.draw(st.lists(st.integers(0, 5), max_size=3))
    prefixes = [{at: bid for at, bid in tables[0].items() if at[1] < cut} for cut in cuts]
    opponents = [data.draw(brute_force.tables(6))]
    assert_unbiased(DollarAuction(stake=4, budget=6), tables + prefixes, opponents, rule, spite)
