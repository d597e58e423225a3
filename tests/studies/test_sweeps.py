from unittest import mock

import numpy as np
import pandas as pd
import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.congestion import solved_network as solved
from support.runs import write


def tournament(spite=0, name="elp", **game):
    entrants = [outbid.entrant("elp", name=name, spite=spite), "oneill", "random"]
    return outbid.Tournament(DollarAuction(**game), entrants, rounds=40, repetitions=3)


def test_each_point_equals_its_own_tournament():
    settings = {"elp.spite": [0, 1], "auction.budget": [30, 20, 25]}
    study = outbid.sweep(tournament(stake=9), settings, workers=1)
    assert len(study.table) == 18
    for (spite, budget), rows in study.table.groupby(list(settings)):
        board = outbid.Leaderboard(tournament(spite, stake=9, budget=budget).run(workers=1))
        columns = ["score", "low", "high", "utility", "regret", "win_rate"]
        expected = board.table.sort_values("entrant")[columns].to_numpy(float)
        np.testing.assert_allclose(rows[columns], expected)
        assert study.results(rows["run"].iloc[0]).setup.scenario["budget"] == budget
    scores = study.table.query("entrant == 'elp'").set_index(list(settings))["score"]
    cells = [scores[spite, budget] for budget in (25, 20, 30) for spite in (0, 1)]
    assert study.chart.spec["data"]["values"][0]["value"] == pytest.approx(cells, rel=1e-5)


def test_only_what_is_new_is_played(tmp_path):
    def played(values):
        return outbid.sweep(tournament(), {"elp.spite": values}, out=tmp_path, workers=1).played

    assert played([0, 0.3]) == 3 * (3 + 2)
    assert played([0.0, 0.1 + 0.2]) == 0
    assert played(np.array([0, 0.3, 1])) == 3 * 2


def test_options_and_networks_can_be_swept():
    base = outbid.Tournament(Congestion(network="pigou", drivers=10), ["elp", "random"])
    study = outbid.sweep(base, {"rounds": [5, 9], "feedback": ["bandit", "full"]}, workers=1)
    setup = study.results(study.table["run"].iloc[-1]).setup
    assert setup.options["rounds"] == 9
    assert (setup.scenario["feedback"], setup.scenario["drivers"]) == ("full", 10)


@pytest.mark.parametrize(
    ("settings", "networks"),
    [
        ({"drivers": [40, "90"], "routes": [2, 5]}, 1),
        ({"noise": [0, 0.2], "distance_factor": [0, 3]}, 2),
    ],
)
def test_each_network_is_solved_once_and_plays_as_a_fresh_one(settings, networks, monkeypatch):
    def city(**rules):
        game = Congestion(**{"network": "grid(3)", "drivers": 60} | rules)
        return outbid.Tournament(game, ["elp", "oneill"], rounds=20, repetitions=2)

    solver = mock.Mock(wraps=solved.system_optimum, __name__="system_optimum")
    monkeypatch.setattr(solved, "system_optimum", solver)
    study = outbid.sweep(city(), settings, workers=1)
    assert solver.call_count == networks
    for values, rows in study.table.groupby(list(settings)):
        alone = city(**dict(zip(settings, values, strict=True))).run(workers=1)
        swept = study.results(rows["run"].iloc[0])
        assert swept.setup == alone.setup
        pd.testing.assert_frame_equal(swept.payoffs, alone.payoffs, check_exact=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"elp.spite": [0, 2]}, "elp.spite = 2: spite should be less"),
        ({"elp.spit": [0]}, "did you mean 'spite'"),
        ({"epl.spite": [0]}, "did you mean 'elp'"),
        ({"spite": [0]}, r"as in elp\.spite"),
        ({"budgte": [9]}, "did you mean 'budget'"),
        ({"budget": [9, 9]}, "9 twice"),
        ({"budget": 9}, "list of values"),
        ({"budget": []}, "no values"),
        ({"budget": [9], "auction.budget": [8]}, "same setting"),
        ({"bidders": [2, 4]}, "bidders = 4: a match seats 4"),
        ({"seed": range(10**12)}, "up to 1,000"),
        ({"elp.name": ["a"]}, "can be swept"),
        ({}, "one or two"),
    ],
)
def test_bad_input_is_refused_before_any_play(settings, message, tmp_path):
    with pytest.raises(outbid.InputError, match=message):
        outbid.sweep(tournament(), settings, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_agents_own_setting_is_swept_and_its_fault_spoils_one_value(tmp_path):
    (file,) = write(tmp_path, mine="def bid(view, parts=1):\n    1 / parts\n")
    base = outbid.Tournament(DollarAuction(), [file, "oneill", "random"], rounds=9, repetitions=2)
    study = outbid.sweep(base, {"mine.parts": [0, 1]}, workers=1)
    assert list(study.table.query("entrant == 'mine'")["status"]) == ["disqualified", "ranked"]
    assert "ZeroDivisionError" in study.notes[-1]
    study.write(tmp_path)
    with pytest.raises(outbid.InputError, match="unexpected keyword argument 'prats'"):
        outbid.sweep(base, {"mine.prats": [1]}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_name_stays_text_even_in_a_heading(tmp_path):
    name = "=a.b[/x]"
    study = outbid.sweep(
        tournament(name=name), {f"{name}.tuning": ["paper", "adaptive"]}, workers=1
    )
    study.write(tmp_path)
    assert pd.read_csv(tmp_path / "sweep.csv").columns[0] == f"'{name}.tuning"
    assert name in repr(study)
    assert name in (tmp_path / "sweep.svg").read_text()
