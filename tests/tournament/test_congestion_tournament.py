import math

import pytest

import outbid
from outbid import InputError, Leaderboard, Tournament, entrant
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import resource_game

pytestmark = pytest.mark.usefixtures("shared_server")

ROSTER = ["elp", "oneill", "malicious", "escalator", "mirror-descent"]

FUNCTION = """
def route(view):
    assert len(view.names) == view.routes and len(view.history) == view.round
    if view.round < view.routes:
        return view.round
    assert view.costs == {view.history[-1].route: view.history[-1].cost}
    return min(view.history, key=lambda trip: trip.cost).route
"""
CLASS = """
class Tryer:
    def __init__(self, seat):
        self.rewards = [1] * seat.arms

    def choose(self):
        return self.rewards.index(max(self.rewards))

    def learn(self, feedback):
        self.rewards[feedback.arm] = feedback.reward
"""


def run(entrants, seats, rounds=20, repetitions=2, **options):
    game = Congestion(network="grid(3)", drivers=200, seats=seats)
    return Tournament(game, entrants, rounds=rounds, repetitions=repetitions, **options).run(
        workers=1
    )


def broken(view):
    return view.routes


@pytest.mark.parametrize(("seats", "size"), [(2, 2), (3, 3), (4, 4), ("all", 5)])
def test_an_entrants_payoff_in_a_match_counts_against_everyone_in_it(seats, size):
    results = run(ROSTER, seats)
    assert len(results.line_ups) == math.comb(5, size)
    expected = [
        (name, other, repetition, payoff)
        for line_up in results.line_ups
        for repetition in range(2)
        for name, payoff in zip(
            line_up, results.match_log(*line_up, repetition=repetition).seats["payoff"], strict=True
        )
        for other in line_up
        if other != name
    ]
    assert sorted(results.payoffs.iloc[:, :4].itertuples(False, None)) == sorted(expected)
    scores = Leaderboard(results).table.set_index("entrant")["score"].to_dict()
    assert scores == pytest.approx(results.seats.groupby("entrant")["payoff"].mean().to_dict())


def test_a_single_entrant_plays_alone():
    results = run(["mirror-descent"], "all")
    assert set(results.payoffs["opponent"]) == {"mirror-descent"}
    assert Leaderboard(results).table["score"][0] == pytest.approx(results.seats["payoff"].mean())


def test_the_last_entrant_left_drives_all_the_demand():
    results = run(["elp", broken, entrant(broken, name="twin")], "all")
    assert results.faults["kind"].tolist() == ["illegal"] * 2
    assert results.payoffs.equals(run(["elp"], "all").payoffs)
    assert Leaderboard(results).table["status"].tolist() == ["ranked", *["disqualified"] * 2]


@pytest.mark.parametrize("seats", [2, 3, "all"])
@pytest.mark.parametrize("agent", ["elp", "mirror-descent", "oneill"])
def test_two_copies_score_the_same_within_their_intervals(agent, seats):
    copies = [entrant(agent, name=name) for name in ("a", "z")]
    table = Leaderboard(run([*copies, "q-learning", "escalator"], seats, 50, 10)).table
    first, last = (table.set_index("entrant").loc[name] for name in ("a", "z"))
    assert max(first["low"], last["low"]) <= min(first["high"], last["high"])


@pytest.mark.parametrize("isolated", [False, True])
def test_functions_and_classes_drive(isolated, tmp_path):
    files = {tmp_path / "function.py": FUNCTION, tmp_path / "tryer.py": CLASS}
    for file, text in files.items():
        file.write_text(text)
    network = resource_game([[4], [1], [2]], [[0], [1], [2]])
    entrants = outbid.submissions(tmp_path) if isolated else list(map(str, files))
    game = Congestion(network=network, drivers=6)
    results = Tournament(game, entrants, rounds=10, repetitions=1).run(workers=1)
    assert results.faults["message"].tolist() == []
    assert results.seats["payoff"].tolist() == pytest.approx([-(4 + 1 + 2 + 7 * 1) / 10] * 2)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"seats": 0}, 'seats.*"all" or a whole number from 1'),
        ({"seats": "both"}, 'seats.*"all" or a whole number'),
        ({"seats": True}, "seats"),
        ({"seats": 3}, "a match seats 3, and the tournament has 2"),
        ({"drivers": 0}, "drivers"),
        ({"drivers": 2.5}, "drivers"),
        ({"routes": 65}, "routes"),
        ({"feedback": "none"}, "bandit"),
        ({"toll_factor": -1}, "toll_factor"),
        ({"driver": 10}, "drivers"),
        ({"network": "breass"}, "braess"),
        ({"network": "pigou", "demand": {("start", "end"): 1e8}}, "set `drivers`"),
    ],
)
def test_a_bad_setting_is_named_before_any_play(settings, cause):
    with pytest.raises(InputError, match=cause):
        Tournament(Congestion(**settings), ["elp", "oneill"])
