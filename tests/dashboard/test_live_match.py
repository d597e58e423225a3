import numpy as np
import pytest

import outbid
from outbid.agents import ELP, MirrorDescent
from outbid.dashboard import diary
from outbid.dashboard.menu import Menu
from outbid.dashboard.model import LiveMatch
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch, CongestionMatch, presets


def finished(model):
    while model.running:
        model.step()
    return model


def titles(model):
    return [chart.title for chart in model.charts()]


@pytest.mark.parametrize("preset", presets())
def test_every_preset_opens_steps_and_draws(preset):
    model = LiveMatch(Menu.of(preset), rounds_per_step="7")
    assert (model.problem, model.diary.round) == ("", 1)
    model.step()
    model.step()
    assert (model.problem, model.diary.round) == ("", 14)
    assert "Nash gap" in titles(model)
    for mix in model.diary.mixes.values():
        assert len(mix.arms) == len(mix.shares)
        assert mix.shares.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("preset", ["dollar-auction", "braess"])
def test_every_agent_on_offer_can_meet_itself_with_spite(preset):
    menu = Menu.of(preset)
    for name in menu.entrants:
        model = LiveMatch(menu, agent_1=name, agent_2=name, spite_1="0.5", rounds="30")
        assert model.problem == ""
        assert finished(model).diary.labels == [f"{name} (agent 1)", f"{name} (agent 2)"]
        assert "Mean payoff so far" in titles(model)


def test_the_panel_plays_the_match_that_a_tournament_would():
    typed = {"stake": " 9 ", "budget": "14", "spite_1": "0.25", "rounds": "500", "seed": "3"}
    model = finished(LiveMatch(Menu.of("dollar-auction"), agent_2="oneill", **typed))
    game, entrants = DollarAuction(stake=9, budget=14), [ELP(spite=0.25), "oneill"]
    results = outbid.Tournament(game, entrants, rounds=500, repetitions=1, seed=3).run(workers=1)
    last = model.diary.points[500]
    assert last.payoffs == pytest.approx(results.payoffs.sort_values("entrant")["payoff"].tolist())
    assert last.nash_gap == pytest.approx(results.convergence["nash_gap"].iloc[-1])


def test_the_drivers_are_those_typed_and_the_loads_are_theirs():
    model = finished(LiveMatch(Menu.of("braess"), drivers="40", rounds="60"))
    game = Congestion(network="braess", drivers=40)
    match = CongestionMatch(game, ["mirror-descent", "elp"], rounds=60).advance()
    assert model.diary.facts["drivers"] == 40
    assert model.diary.flows.tolist() == match.flows.tolist()


@pytest.mark.parametrize(
    ("preset", "typed", "message"),
    [
        ("dollar-auction", {"stake": "lots"}, "stake should be a valid integer"),
        ("dollar-auction", {"budget": "5001"}, "budget should be less than or equal to 5000"),
        ("dollar-auction", {"spite_2": "nan"}, "agent 2: spite should be"),
        ("dollar-auction", {"rounds": ""}, "rounds should be a valid integer"),
        ("dollar-auction", {"rounds_per_step": "0"}, "rounds_per_step should be greater"),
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
        ("time.sleep(3)", "it did not answer in 0.5 s"),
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
    assert model.diary.round == 100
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
    assert model.diary.mixes[0].shares[:3].tolist() == [0.75, 0, 0.25]
    assert "Arms chosen by Switch" in titles(model)


def test_the_curves_of_a_long_match_stay_short(monkeypatch):
    monkeypatch.setattr(diary, "MOST_POINTS", 20)
    model = finished(LiveMatch(Menu.of("dollar-auction"), rounds="100", rounds_per_step="1"))
    assert len(model.diary.points) <= 21
    assert {1, 10, 100} <= set(model.diary.points)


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
