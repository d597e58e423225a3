import numpy as np
import pandas as pd
import pytest
from scipy import stats

import outbid
from outbid.agents import ELP, Fixed, ONeill, Random
from outbid.leaderboards.scores import Scores, places
from outbid.scenarios import Congestion, DollarAuction


def duel(first, second):
    rows = [
        (me, other, "a vs b", repetition, float(payoff))
        for me, other, payoffs in (("a", "b", first), ("b", "a", second))
        for repetition, payoff in enumerate(payoffs)
    ]
    return pd.DataFrame(rows, columns=["entrant", "opponent", "lineup", "repetition", "payoff"])


@pytest.mark.parametrize("seed", range(30))
def test_two_entrants_are_separated_just_when_a_paired_test_separates_them(seed):
    rng = np.random.default_rng(seed)
    luck = rng.normal(0, 3, 8) * rng.choice([-1, 1], (2, 1))
    first, second = luck + rng.normal(0, 1, (2, 8)) + [[1.5], [0]]
    test = stats.ttest_rel(first, second)
    above = Scores(duel(first, second)).above
    assert above[0, 1] == (test.pvalue < 0.05 and test.statistic > 0)
    assert above[1, 0] == (test.pvalue < 0.05 and test.statistic < 0)


def test_the_chance_of_being_first_is_that_of_the_difference():
    rng = np.random.default_rng(1)
    first, second = rng.normal(0, 1, (2, 400)) + np.array([[0.1], [0]])
    expected = stats.norm.cdf(stats.ttest_rel(first, second).statistic)
    assert 0.6 < expected < 0.99
    chances = Scores(duel(first, second)).chance_first()
    assert chances == pytest.approx([expected, 1 - expected], abs=0.015)


def test_a_rank_is_shared_by_all_that_cannot_be_separated():
    values = np.array([5.0, 4.0, 3.0, 0.0, 9.0])
    ranks = places(values, values[:, None] - values > 1.5)
    assert ranks["rank"].tolist() == [2, 2, 2, 5, 1]
    assert ranks["best_rank"].tolist() == [2, 2, 3, 5, 1]
    assert ranks["worst_rank"].tolist() == [3, 4, 4, 5, 1]


def test_clones_tie_and_share_the_chance_of_being_first():
    entrants = [ELP(name="a"), ELP(name="b"), Fixed(strategy="allin")]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=300, repetitions=20).run(
        workers=1
    )
    board = outbid.Leaderboard(results)
    table = board.table.set_index("entrant")
    assert table["rank"].to_dict() == {"a": 1, "b": 1, "fixed": 3}
    assert table["chance_first"].sum() == pytest.approx(1)
    assert table.loc["fixed", "chance_first"] == 0
    assert "=1" in repr(board)


def test_one_repetition_invents_no_interval_and_no_chance():
    results = outbid.load("dollar-auction", rounds=50, repetitions=1).run(workers=1)
    table = outbid.Leaderboard(results).table
    assert table[["low", "high", "chance_first"]].isna().all(axis=None)
    assert table["rank"].tolist() == [1, 2, 3, 4, 5]


def test_leaving_an_entrant_out_gives_the_tournament_without_it():
    def play(*entrants):
        game = Congestion(network="pigou", drivers=12, seats=3)
        return outbid.Tournament(game, entrants, rounds=50, repetitions=3).run(workers=1)

    four = outbid.Leaderboard(play("elp", "exp3", "random", "oneill"), without=["exp3"])
    three = outbid.Leaderboard(play("elp", "random", "oneill"))
    pd.testing.assert_frame_equal(four.table, three.table)


def test_intervals_cover_the_true_scores_of_the_default_preset():
    """Tournaments of 100 repetitions are drawn from a large one, whose means are then the truth."""
    pool = outbid.load("dollar-auction", repetitions=1_000, seed=11).run(workers=1).payoffs
    truth = pool.groupby("entrant")["payoff"].mean()
    pool = pool[["entrant", "opponent", "lineup", "payoff"]].astype({"lineup": "category"})
    starts = np.arange(0, len(pool), 1_000)[:, None]
    line_up = pool["lineup"].cat.codes.to_numpy()[starts[:, 0]]
    rng, tables = np.random.default_rng(0), []
    for _ in range(2_000):
        rows = starts + rng.integers(1_000, size=(10, 100))[line_up]
        sample = pool.iloc[rows.ravel()].assign(repetition=np.tile(np.arange(100), len(starts)))
        tables.append(Scores(sample).table)
    trials = pd.concat(tables)
    target = truth[trials.index]
    covered = ((trials["low"] <= target) & (target <= trials["high"])).groupby("entrant").mean()
    width = (trials["high"] - trials["low"]).groupby("entrant").mean()
    assert covered.min() >= 0.92
    assert (width / (2 * 1.96 * trials["mean"].groupby("entrant").std())).max() < 1.1


def test_settling_spends_its_repetitions_on_the_close_entrants():
    entrants = [ONeill(), Random(), Random(name="twin"), Fixed(strategy="never")]
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=100, repetitions=5)
    results = outbid.settle(tournament, most=40, workers=1)
    counts = results.seats.groupby("lineup")["repetition"].nunique()
    assert counts["fixed vs oneill"] == 5
    assert counts["random vs twin"] == 40
    board = outbid.Leaderboard(results)
    assert board.table.set_index("entrant")["rank"][["random", "twin"]].nunique() == 1
    widened, plain = board.scores["score"].table, Scores(results.payoffs).table
    assert (widened["high"] - widened["low"] >= 1.2 * (plain["high"] - plain["low"])).all()


def test_settling_stops_at_once_when_the_order_is_clear():
    tournament = outbid.Tournament(DollarAuction(), ["oneill", "random"], rounds=500, repetitions=6)
    assert outbid.settle(tournament, workers=1).played == 6


def test_settling_by_a_measure_that_nobody_has_stops_at_once():
    tournament = outbid.Tournament(DollarAuction(noise=0.1), ["elp", "exp3"], repetitions=5)
    assert outbid.settle(tournament, rank_by="regret", workers=1).played == 5


def test_repeated_looks_separate_equals_no_more_often_than_one_look():
    rng, flukes = np.random.default_rng(2), np.zeros(2)
    for _ in range(300):
        table = duel(*rng.normal(size=(2, 80)))
        stages = [table[table["repetition"] < size] for size in (5, 10, 20, 40, 80)]
        flukes += [any(Scores(each, looks=n).above.any() for each in stages) for n in (5, 1)]
    assert flukes[0] / 300 <= 0.05 < flukes[1] / 300


def test_intervals_cover_the_luck_of_a_sample_of_line_ups():
    ladders = [f"ladder({1 + n},{1 + n % 4},{8 + 3 * n})" for n in range(13)]
    entrants = [Fixed(name=each, strategy=each) for each in ladders]

    def board(**options):
        game = DollarAuction(bidders=3)
        tournament = outbid.Tournament(game, entrants, rounds=30, repetitions=2, **options)
        return outbid.Leaderboard(tournament.run(workers=1))

    whole = board()
    assert len(whole.line_ups) == 286
    truth, covered = whole.table.set_index("entrant")["score"], []
    for seed in range(8):
        sample = board(line_ups=200, seed=seed)
        table = sample.table.set_index("entrant").loc[truth.index]
        covered += list(truth.between(table["low"], table["high"]))
    assert np.mean(covered) >= 0.92
    assert "line-ups were drawn" in repr(sample)
    assert "line-ups were drawn" not in repr(whole)


def test_a_table_shows_the_interval_of_the_measure_that_ranks():
    results = outbid.load("bandits", rounds=50, repetitions=4).run(workers=1)
    board = outbid.Leaderboard(results, rank_by="regret")
    best = board.table.iloc[0]
    assert best["regret_low"] < best["regret"] < best["regret_high"]
    assert f"{best['regret_low']:.3f} to {best['regret_high']:.3f}" in repr(board)


def test_many_entrants_are_separated_just_when_welch_s_test_separates_them():
    rng = np.random.default_rng(2)
    samples = rng.normal(0, 2, (150, 1)) + rng.normal(0, 1, (150, 3)) * rng.random((150, 1))
    rows = [(f"{n:03}", at, value) for (n, at), value in np.ndenumerate(samples)]
    table = pd.DataFrame(rows, columns=["entrant", "repetition", "payoff"])
    above = Scores(table.assign(opponent=table["entrant"], lineup=table["entrant"])).above
    test = stats.ttest_ind(*np.broadcast_arrays(samples[:, None], samples), axis=2, equal_var=False)
    assert (above == ((test.pvalue < 0.05) & (test.statistic > 0))).all()
