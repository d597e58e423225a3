import numpy as np
import pytest

from outbid import InputError, Tournament, entrant
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import resource_game
from outbid.tournament.congestion_match import CongestionMatch

LEARNERS = {
    "elp": entrant("elp"),
    "threshold-elp": entrant("threshold-elp"),
    "exp3": entrant("exp3"),
    "q-learning": entrant("q-learning"),
    "entropy": entrant("mirror-descent"),
    "euclidean": entrant("mirror-descent", regulariser="euclidean"),
}


def parallel(costs, drivers, **settings):
    network = resource_game(costs, [[link] for link in range(len(costs))])
    return Congestion(network=network, drivers=drivers, **settings)


def final(game, agent, rounds, curve):
    return CongestionMatch(game, [agent], rounds).advance().log().curves[curve][-1]


@pytest.mark.parametrize("learner", ["elp", "q-learning", "entropy", "euclidean"])
@pytest.mark.parametrize(("network", "minutes"), [("braess", 80), ("braess-closed", 65)])
def test_4000_learners_find_braess_paradox(learner, network, minutes):
    match = CongestionMatch(Congestion(network=network), [LEARNERS[learner]], 3_000).advance()
    assert match.drivers == 4_000
    assert match.log().curves["mean_cost"][-1] == pytest.approx(minutes, abs=0.5)


@pytest.mark.parametrize("feedback", ["bandit", "full"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_learners_approach_the_equilibrium(learner, feedback):
    game = parallel([[1, 1], [1, 4], [3]], 300, feedback=feedback)
    flows = CongestionMatch(game, [LEARNERS[learner]], 3_000).advance().log().details["flows"]
    assert flows == pytest.approx([0.8, 0.2, 0], abs=0.07)


def test_paper_tuned_elp_learns_and_learns_more_from_full_feedback():
    games = [parallel([[1], [2], [2], [2]], 50, feedback=each) for each in ("bandit", "full")]
    bandit, full = (final(g, entrant("elp", tuning="paper"), 5_000, "mean_cost") for g in games)
    assert full < bandit < 1.65  # Even chances cost 1.75.


def test_oneill_drives_the_equilibrium_and_never_changes():
    match = CongestionMatch(parallel([[1, 1], [1, 4], [3]], 100), ["oneill"])
    chosen = match.advance(1).players[0].fleet.chosen.copy()
    assert np.bincount(chosen).tolist() == [80, 20]
    assert (match.advance(50).players[0].fleet.chosen == chosen).all()


@pytest.mark.parametrize(("detour", "kept"), [(0, [1]), (0.25, [1, 2]), (1, [0, 1, 2])])
def test_threshold_elp_takes_no_great_detour(detour, kept):
    game, agent = parallel([[1.3], [1], [1.25]], 100), entrant("threshold-elp", detour=detour)
    assert np.flatnonzero(CongestionMatch(game, [agent]).advance(1).flows).tolist() == kept


def test_the_fixed_driver_takes_what_is_shortest_on_empty_roads():
    game, agent = parallel([[2], [1, 9]], 10), entrant("fixed", strategy="shortest")
    assert CongestionMatch(game, [agent]).advance(5).flows == pytest.approx([0, 1])


def test_malicious_drivers_join_a_jam_that_selfish_ones_avoid():
    game = parallel([[1], [2, 5]], 100)
    assert final(game, "elp", 1_000, "mean_cost") < 1.1
    assert final(game, "malicious", 1_000, "mean_cost") > 6


def test_the_escalator_stays_the_longer_the_more_it_has_lost():
    def leaving(sunk_cost):
        """The share of those on the dear route who leave it early on, and later."""
        agent = entrant("escalator", sunk_cost=sunk_cost)
        match = CongestionMatch(parallel([[1], [2]], 40_000), [agent])
        chosen = match.players[0].fleet.chosen
        on_dear, shares = chosen == 1, []
        for _ in range(12):
            match.advance(1)
            shares.append((chosen[on_dear] == 0).mean())
            on_dear &= chosen == 1
        return np.mean(shares[:2]), np.mean(shares[-2:])

    early, late = leaving(sunk_cost=1)
    assert late < early / 2
    assert leaving(sunk_cost=0) == pytest.approx([early, early], rel=0.15)


@pytest.mark.parametrize(
    ("agent", "settings", "cause"),
    [
        ("mirror-descent", {"episode": 0}, "episode"),
        ("mirror-descent", {"floor": 1.5}, "floor"),
        ("mirror-descent", {"step": 0}, "step"),
        ("mirror-descent", {"regulariser": "l2"}, "euclidean"),
        ("mirror-descent", {"regularizer": "entropy"}, "regulariser"),
        ("q-learning", {"rate_decay": 2}, "rate_decay"),
        ("threshold-elp", {"detour": -1}, "detour"),
        ("elp", {"arms": ["oneill"]}, "the arms are the routes"),
        ("fixed", {"strategy": "never"}, '"shortest"'),
    ],
)
def test_a_bad_setting_is_named(agent, settings, cause):
    with pytest.raises(InputError, match=cause):
        Tournament(Congestion(network="pigou"), [entrant(agent, **settings), "random"])
