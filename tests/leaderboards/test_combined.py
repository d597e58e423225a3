import json

import pandas as pd
import pytest

import outbid
from outbid.agents import Fixed
from outbid.scenarios import Congestion, DollarAuction

FIELD = ["elp", "oneill", "random"]


def play(entrants=FIELD, game=None, **options):
    options = {"rounds": 40, "repetitions": 6} | options
    return outbid.Tournament(game or DollarAuction(), entrants, **options).run(workers=1)


def scaled(results, view="payoff", column="score"):
    table = outbid.Leaderboard(results, view).table.set_index("entrant")
    span = table[column].max() - table[column].min()
    return (table[[column, "low", "high"]] - table[column].min()) / span


def test_each_scenario_weighs_the_same_whatever_its_units_and_size():
    roads = Congestion(network="pigou", drivers=12, seats=3)
    results = {"a": play(), "b": play([*FIELD, "exp3"], roads, repetitions=3, self_play=True)}
    table = outbid.CombinedBoard(results).table.set_index("entrant")
    expected = (scaled(results["a"])["score"] + scaled(results["b"])["score"]) / 2
    assert table["score"].to_dict() == pytest.approx(expected.to_dict(), nan_ok=True)
    assert table["status"].tolist() == ["ranked"] * 3 + ["incomplete"]
    assert table.loc["exp3", "score in b"] == pytest.approx(scaled(results["b"])["score"]["exp3"])


def test_the_same_luck_twice_does_not_narrow_the_intervals():
    table = outbid.CombinedBoard({"a": play(), "b": play()}).table.set_index("entrant")
    pd.testing.assert_frame_equal(
        table[["score", "low", "high"]], scaled(play()), check_index_type=False
    )


def test_independent_scenarios_add_their_variances():
    results = {"a": play(), "b": play(repetitions=9, seed=5)}
    each = [outbid.Leaderboard(run).scores["score"] for run in results.values()]
    expected = sum(s.variance / (s.mean.max() - s.mean.min()) ** 2 for s in each) / 4
    assert outbid.CombinedBoard(results).scores.variance == pytest.approx(expected)


def test_the_least_regret_is_scaled_to_one():
    results = play(["elp", "exp3", "random"])
    table = outbid.CombinedBoard({"a": results, "b": results}, "regret").table.set_index("entrant")
    expected = 1 - scaled(results, "regret", "regret")["regret"]
    assert table["score"].to_dict() == pytest.approx(expected.to_dict())


def test_a_level_scenario_gives_everyone_a_half():
    results = play([Fixed(name=name, strategy="never") for name in "ab"], repetitions=1)
    table = outbid.CombinedBoard({"a": results, "b": results}).table
    assert table[["rank", "score"]].to_numpy().tolist() == [[1, 0.5], [1, 0.5]]
    assert table["low"].isna().all()


def test_an_entrant_that_is_disqualified_anywhere_has_no_rank(tmp_path):
    file = tmp_path / "elp.py"
    file.write_text("def bid(view): raise ValueError('no')")
    results = {"a": play(), "b": play([outbid.entrant(str(file)), "oneill", "random"])}
    board = outbid.CombinedBoard(results)
    last = json.loads(board.to_json())["entrants"][-1]
    assert [last[key] for key in ("entrant", "rank", "status")] == ["elp", None, "disqualified"]
    assert "In b: Disqualified: elp" in board.to_markdown()
    assert "elp" not in outbid.CombinedBoard(results, without=["elp"]).table["entrant"].tolist()


def test_what_cannot_be_combined_gets_a_message():
    results = {"a": play(), "b": play(["exp3", "malicious"])}
    for arguments, message in [
        ((results,), "no entrant has a score in each of a and b"),
        ((results, "elo"), "can't rank by elo"),
        ((results, "payoff", ["nobody"]), "nobody"),
        ((results, "payoff", ["exp3"]), "b: no match is left"),
        (({"a": play()},), "two or more"),
    ]:
        with pytest.raises(outbid.InputError, match=message):
            outbid.CombinedBoard(*arguments)


@pytest.mark.parametrize("missed", ["zero", "skipped"])
def test_a_scenario_in_which_nobody_has_a_score_counts_as_missed(tmp_path, missed):
    known, unknown = play(), play(game=DollarAuction(purse=100))
    board = outbid.CombinedBoard({"a": known, "b": unknown}, "regret", missed=missed)
    board.write(tmp_path)
    assert board.table["score"].max() == pytest.approx(0.5 if missed == "zero" else 1)
