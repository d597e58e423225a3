import numpy as np
import pytest
from scipy import stats

import outbid
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch, store

GAME = DollarAuction()


@pytest.fixture(scope="module")
def results():
    entrants = ["elp", "escalator", "malicious", "oneill"]
    return outbid.Tournament(GAME, entrants, rounds=300, repetitions=4).run(workers=1)


def test_the_two_sides_of_a_match_balance(results):
    rows = results.payoffs.set_index(["entrant", "opponent", "repetition"])
    assert len(rows) == 4 * 3 * 4
    for (entrant, opponent, repetition), mine in rows.iterrows():
        theirs = rows.loc[opponent, entrant, repetition]
        sold = GAME.stake * (mine.wins + theirs.wins)
        assert mine.payoff + theirs.payoff == pytest.approx(sold - mine.revenue)
        utility = -theirs.payoff if entrant == "malicious" else mine.payoff
        assert mine.utility == pytest.approx(utility)
        assert np.isnan(mine.regret) == (opponent == "escalator")


@pytest.mark.parametrize("chunk", [1, 8_000_000])
def test_convergence_is_the_mean_of_the_matches_played_by_hand(results, chunk, monkeypatch):
    monkeypatch.setattr(store, "_CHUNK", chunk)
    matches = [AuctionMatch(GAME, ["elp", "malicious"], 300, repetition=each) for each in range(4)]
    gaps = [match.advance().log().curves["nash_gap"] for match in matches]
    table = outbid.Results(results.folder).convergence.query("lineup == 'elp vs malicious'")
    assert table["round"].tolist() == [1, 2, 5, 10, 20, 50, 100, 200, 300]
    assert table["nash_gap"].tolist() == pytest.approx(np.mean(gaps, axis=0))
    assert table["nash_gap_error"].tolist() == pytest.approx(stats.sem(gaps))


def test_gaps_are_marked_as_estimated_only_with_a_bid_by_bid_agent(results):
    table = results.convergence
    assert (table["estimated"] == table["lineup"].str.contains("escalator")).all()


def test_learning_curves_end_at_the_mean_payoff(results):
    last = results.learning.set_index(["round", "lineup", "entrant"])["payoff"][300]
    means = results.payoffs.groupby(["lineup", "entrant"])["payoff"].mean()
    assert last.to_dict() == pytest.approx(means.to_dict(), abs=1e-5)


def test_arm_mixes_name_the_learners_arms_and_sum_to_one(results):
    mixes = results.arm_mixes("oneill", "elp")
    assert set(mixes["entrant"]) == {"elp"}
    assert set(mixes["arm"]) == set(GAME.arm_set().names)
    assert mixes.groupby("round")["share"].sum().tolist() == pytest.approx([1] * 9)


def test_samples_are_the_auctions_of_their_rounds(results):
    samples = results.samples("escalator", "elp", repetition=2)
    assert list(samples) == [1, 20, 300]
    match = AuctionMatch(GAME, ["elp", "escalator"], 300, repetition=2)
    for played, auction in samples.items():
        assert match.advance(played - match.round).auction == auction


def test_a_part_of_a_run_has_each_named_line_up_once(results):
    part = results.only([("oneill", "elp"), ("elp", "oneill")])
    assert (part.line_ups, len(part.seats)) == ([("elp", "oneill")], 2 * 4)
    with pytest.raises(outbid.InputError, match="did you mean 'oneill'"):
        results.only([*results.line_ups[1:], ("elp", "oneil")])


def test_a_misspelt_entrant_gets_a_suggestion(results):
    with pytest.raises(outbid.InputError, match="oneill"):
        results.samples("elp", "oneil")


def test_a_match_s_log_is_its_own_where_the_repetitions_differ_in_length():
    game, roster = outbid.scenarios.DollarAuction(), ["exp3", "random"]
    results = outbid.Tournament(game, roster, repetitions=30, stop_chance=0.3).run(workers=1)
    logs = [results.match_log(*roster, repetition=each) for each in range(30)]
    payoffs = results.seats.query("seat == 0")["payoff"].tolist()
    assert [log.seats["payoff"][0] for log in logs] == payoffs
