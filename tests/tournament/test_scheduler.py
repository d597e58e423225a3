import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import outbid
from outbid.scenarios import DollarAuction

THREE = ["elp", "escalator", "random"]


def run(entrants=THREE, out=None, workers=1, **options):
    options = {"rounds": 100, "repetitions": 3} | options
    return outbid.Tournament(DollarAuction(), entrants, **options).run(out, workers)


def assert_same(first, second):
    for table in ("payoffs", "convergence", "learning"):
        assert_frame_equal(getattr(first, table), getattr(second, table), check_exact=True)


def test_the_number_of_workers_changes_nothing():
    # With an entrant of the user's, this process plays no match, so the workers must share them.
    entrants = [*THREE, outbid.entrant(lambda view: view.theirs + view.rng.integers(2), name="a")]
    alone, shared = run(entrants, repetitions=20), run(entrants, repetitions=20, workers=3)
    assert alone.faults.empty
    assert_same(alone, shared)
    in_workers = shared.payoffs.query("entrant != 'a' and opponent != 'a'")
    in_workers = in_workers.drop(columns=["calls", "forgiven"])
    assert_frame_equal(in_workers.reset_index(drop=True), run(repetitions=20).payoffs)


def test_the_order_of_the_entrants_changes_nothing():
    assert_same(run(THREE), run(THREE[::-1]))


def test_a_new_entrant_changes_no_other_line_up():
    more = run([*THREE, "exp3"]).payoffs.query("entrant != 'exp3' and opponent != 'exp3'")
    assert_frame_equal(more.reset_index(drop=True), run().payoffs, check_exact=True)


def test_seeds_and_repetitions_give_different_matches():
    both = pd.concat(run(["random", "exp3"], seed=seed).payoffs for seed in (1, 2))
    assert not both.duplicated(["payoff", "revenue"]).any()


def test_self_play_is_played_logged_and_counted():
    results = run(["oneill", outbid.entrant("fixed", strategy="never")], self_play=True)
    assert results.line_ups == [("fixed", "fixed"), ("fixed", "oneill"), ("oneill", "oneill")]
    assert "oneill vs oneill" in set(results.convergence["lineup"])
    # O'Neill gains 20 - 12 in each auction against never bidding, and in half against itself.
    assert outbid.Leaderboard(results).table["score"].tolist() == pytest.approx([6, 0])


def test_the_two_seats_of_self_play_draw_their_own_numbers():
    mixes = run(["random"], self_play=True).arm_mixes("random", "random")
    first, second = (seat["share"].tolist() for _, seat in mixes.groupby("seat"))
    assert first != second


def test_a_second_run_plays_nothing(tmp_path):
    first, second = run(out=tmp_path), run(out=tmp_path)
    assert (first.played, second.played) == (9, 0)
    assert_same(first, second)


@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"repetitions": 5}, 6),
        ({"repetitions": 2}, 0),
        ({"seed": 2}, 9),
        ({"rounds": 50}, 9),
        ({"self_play": True}, 9),
        ({"entrants": [*THREE, "oneill"]}, 9),
        ({"entrants": THREE[:2]}, 0),
        ({"entrants": [outbid.entrant("elp", spite=0.5), *THREE[1:]]}, 6),
    ],
)
def test_a_changed_run_plays_only_what_is_new_and_discards_nothing(tmp_path, change, new):
    run(out=tmp_path)
    changed = run(out=tmp_path, **change)
    assert changed.played == new
    assert_same(changed, run(**change))
    assert_same(outbid.Results(tmp_path, run=1), run())
    assert run(out=tmp_path).played == 0
