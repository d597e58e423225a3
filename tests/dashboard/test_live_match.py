import numpy as np
import pytest

import outbid
from outbid.agents import ELP, MirrorDescent
from outbid.dashboard import history
from outbid.dashboard.menu import Menu
from outbid.dashboard.model import LiveMatch
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch, CongestionMatch, presets
from support.runs import GAMBLER, write


def finished(model):
    while model.running:
        model.step()
    return model


def titles(model):
    return [chart.title for chart in model.charts()]


@pytest.mark.parametrize("preset", presets())
def test_every_preset_opens_steps_and_draws(preset):
    model = LiveMatch(Menu.of(preset), rounds_per_step="7")
    assert (model.problem, model.history.round) == ("", 1)
    model.step()
    model.step()
    assert (model.problem, model.history.round) == ("", 14)
    assert "Nash gap" in titles(model)
    for mix in model.history.mixes.values():
        assert len(mix.arms) == len(mix.shares)
        assert mix.shares.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("preset", ["dollar-auction", "braess"])
def test_every_agent_on_offer_can_meet_itself_with_spite(preset):
    menu = Menu.of(preset)
    for name in menu.entrants:
        model = LiveMatch(menu, agent_1=name, agent_2=name, spite_1="0.5", rounds="30")
        assert model.problem == ""
        assert finished(model).history.labels == [f"{name} (agent 1)", f"{name} (agent 2)"]
        assert "Mean payoff so far" in titles(model)


def test_the_panel_plays_the_match_that_a_tournament_would():
    typed = {"stake": " 9 ", "budget": "14", "spite_1": "0.25", "rounds": "500", "seed": "3"}
    model = finished(LiveMatch(Menu.of("dollar-auction"), agent_2="oneill", **typed))
    game, entrants = DollarAuction(stake=9, budget=14), [ELP(spite=0.25), "oneill"]
    results = outbid.Tournament(game, entrants, rounds=500, repetitions=1, seed=3).run(workers=1)
    last = model.history.points[500]
    assert last.payoffs == pytest.approx(results.payoffs.sort_values("entrant")["payoff"].tolist())
    assert last.nash_gap == pytest.approx(results.convergence["nash_gap"].iloc[-1])


def test_the_drivers_are_those_typed_and_the_loads_are_theirs():
    model = finished(LiveMatch(Menu.of("braess"), drivers="40", rounds="60"))
    game = Congestion(network="braess", drivers=40)
    match = CongestionMatch(game, ["mirror-descent", "elp"], rounds=60).advance()
    assert model.picture.facts.drivers == 40
    assert model.history.flows.tolist() == match.flows.tolist()


@pytest.mark.parametrize(
    ("preset", "typed", "message"),
    [
        ("dollar-auction", {"stake": "lots"}, "Stake must be a whole number"),
        ("dollar-auction", {"budget": "5001"}, "budget should be less than or equal to 5000"),
        ("dollar-auction", {"spite_2": "nan"}, "agent 2: spite must be"),
        ("dollar-auction", {"rounds": ""}, "Rounds in the match must be a whole"),
        ("dollar-auction", {"rounds_per_step": "0"}, "Rounds per step must be from 1"),
        ("dollar-auction", {"agent_1": "examples/ucb.py"}, "agent 1: unknown agent"),
        ("braess", {"drivers": "-1"}, "drivers should be greater"),
    ],
)
def test_a_bad_setting_is_a_message(preset, typed, message):
    model = LiveMatch(Menu.of(preset), **typed)
    model.step()
    assert model.problem.startswith(message)
    assert (model.running, model.charts()) == (False, [])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "line 4: ZeroDivisionError"),
        ("raise SystemExit(3)", "it ended the program"),
        ("return 10_000", "10000"),
        ("time.sleep(3)", "line 4: it took more than 0.5 s"),
    ],
)
def test_a_fault_stops_the_match_and_keeps_its_charts(fault, message, tmp_path):
    code = f"import time\ndef bid(view):\n    if view.round == 150:\n        {fault}\n"
    (tmp_path / "mine.py").write_text(code)
    (tmp_path / "game.toml").write_text("move_timeout = 0.5\n[auction]\n")
    model = finished(LiveMatch(Menu.of(str(tmp_path / "game.toml"), [tmp_path / "mine.py"])))
    model.close()
    assert model.problem.startswith("mine: ")
    assert message in model.problem
    assert model.history.round == 100
    assert titles(model)[0] == "Bids in the last auction"


def test_a_learner_without_a_mix_shows_its_choices_in_the_last_step():
    class Switch:
        def __init__(self, seat):
            self.played = 0

        def choose(self):
            return 0 if self.played < 175 else 2

        def learn(self, feedback):
            self.played += 1

    model = LiveMatch(Menu.of("dollar-auction", [Switch]))
    model.step()
    model.step()
    assert model.history.mixes[0].shares[:3].tolist() == [0.75, 0, 0.25]
    assert "Arms chosen by Switch" in titles(model)


def test_the_curves_of_a_long_match_stay_short():
    model = finished(LiveMatch(Menu.of("dollar-auction"), rounds="1000", rounds_per_step="1"))
    assert len(model.history.points) <= history.MOST_POINTS + 1
    assert {1, 10, 100, 1000} <= set(model.history.points)


def test_two_tabs_leave_each_other_alone(tmp_path):
    menu = Menu.of("dollar-auction", write(tmp_path, coin=GAMBLER))
    alone, first = finished(LiveMatch(menu, rounds="300")), LiveMatch(menu, rounds="300")
    first.step()
    finished(LiveMatch(menu, rounds="200", seed="2"))
    last = finished(first).history.points[300]
    assert last.payoffs.tolist() == alone.history.points[300].payoffs.tolist()


@pytest.mark.parametrize("fault", ["ctypes.string_at(0)", "sum(range(10**18))"])
def test_a_submission_that_crashes_or_hangs_in_c_ends_only_its_own_match(fault, tmp_path):
    write(tmp_path / "class", ann=f"import ctypes\ndef bid(view):\n    {fault}")
    (tmp_path / "t.toml").write_text('move_timeout = 0.5\nsubmissions = "class"\n[auction]\n')
    menu = Menu.of(str(tmp_path / "t.toml"))
    assert LiveMatch(menu).problem.startswith("ann: ann.py, line 3: it")
    assert LiveMatch(menu, agent_1="elp").problem == ""


@pytest.mark.parametrize("agent", [ELP(), MirrorDescent(episode=50)])
def test_probabilities_foretell_what_a_fleet_chooses(agent):
    match = CongestionMatch(Congestion(network="grid", drivers=40_000), [agent], rounds=200)
    player = match.players[0]
    assert player.probabilities is None
    chances = match.advance(120).players[0].probabilities
    taken = np.bincount(player.fleet.chosen, minlength=len(chances)) / player.fleet.size
    assert taken == pytest.approx(chances, abs=0.01)


def test_an_agent_without_a_mix_has_no_probabilities():
    match = AuctionMatch(DollarAuction(), ["oneill", "q-learning"]).advance(5)
    assert [player.probabilities for player in match.players] == [None, None]


def test_an_agent_that_stays_unavailable_stops_the_match_with_its_reason(tmp_path):
    write(tmp_path, mine="import outbid\ndef bid(view):\n    raise outbid.Unavailable('no line')\n")
    (tmp_path / "game.toml").write_text("retry_for = 0\n[auction]\n")
    model = finished(LiveMatch(Menu.of(str(tmp_path / "game.toml"), [tmp_path / "mine.py"])))
    assert "no line" in model.problem
