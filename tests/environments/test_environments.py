import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from outbid import InputError, entrant
from outbid.agents.faults import FaultError
from outbid.agents.registry import BUILT_INS
from outbid.environments import AuctionEnv, NetworkEnv, VersusEnv, observe
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament.match import Match

# PettingZoo's advice against dictionaries exempts only its own masked games, by name.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

AUCTIONS = [
    {},
    {"bidders": 3},
    {"bidders": 4, "payment": "all"},
    {"budgets": (12, 30)},
    {"purse": 60},
    {"noise": 0.2},
    {"budgets": (9, 30, 20), "purse": 90, "noise": 0.1},
]
NETWORKS = [
    {"network": "braess", "drivers": 6},
    {"network": "braess", "drivers": 6, "feedback": "full", "noise": 0.2, "seats": 3},
    {"drivers": 30, "feedback": "links"},
    {"drivers": 30, "feedback": "full"},
]
each_auction = pytest.mark.parametrize("settings", AUCTIONS, ids=str)
each_network = pytest.mark.parametrize("settings", NETWORKS, ids=str)
RIVALS = [name for name in BUILT_INS if name != "fixed"]


def bidder(seen):
    """A policy that depends on all that it is shown."""
    legal = np.flatnonzero(seen["action_mask"])[:5]
    return int(legal[hash(tuple(seen["observation"].tolist())) % len(legal)])


def driver(seen, routes):
    return hash(tuple(seen.tolist())) % routes


def engine_utilities(game, names, rivals=(), spite=0.0, **options):
    """Each seat's total in an ordinary match, where the same policies are plug-ins."""

    def bid(view):
        return bidder(observe(view, game)) or None

    def route(view):
        return driver(observe(view, game), view.routes)

    agent = bid if isinstance(game, DollarAuction) else route
    line_up = [*(entrant(agent, name=name, spite=spite) for name in names), *rivals]
    with Match.model_for(game)(game, line_up, **options) as match:
        return match.advance().log().seats["utility"] * match.round


def episode(env, seed=None):
    (seen, _), total, over = env.reset(seed=seed), 0.0, False
    while not over:
        if isinstance(env.game, DollarAuction):
            action = bidder(seen)
        else:
            action = list(map(driver, seen, env.action_space.nvec))
        seen, reward, over, _, _ = env.step(action)
        assert seen in env.observation_space
        total += reward
    return total


@each_auction
def test_the_auction_passes_pettingzoos_tests(settings):
    def make():
        return AuctionEnv(DollarAuction(**settings), rounds=15)

    api_test(make(), 200)
    seed_test(make, 200)


@each_network
def test_the_network_passes_pettingzoos_tests(settings):
    game = Congestion(**settings)
    parallel_api_test(NetworkEnv(game, rounds=10), 20)
    parallel_seed_test(lambda: NetworkEnv(game, rounds=10), 20)


@each_auction
@pytest.mark.parametrize("terms", [{}, {"spite": 0.25, "stop_chance": 0.05}], ids=str)
def test_the_auction_pays_what_the_engine_does(settings, terms):
    game = DollarAuction(**settings)
    env = AuctionEnv(game, rounds=40, **terms)
    for repetition, seed in enumerate([7, None]):
        env.reset(seed=seed)
        totals = dict.fromkeys(env.agents, 0.0)
        for agent in env.agent_iter():
            seen, reward, over, _, _ = env.last()
            totals[agent] += reward
            env.step(None if over else bidder(seen))
        expected = engine_utilities(game, totals, rounds=40, seed=7, repetition=repetition, **terms)
        assert list(totals.values()) == pytest.approx(expected)


@each_network
@pytest.mark.parametrize("spite", [0.0, 0.5])
def test_the_network_pays_what_the_engine_does(settings, spite):
    game = Congestion(**settings)
    env = NetworkEnv(game, rounds=20, spite=spite)
    (seen, _), totals = env.reset(seed=3), 0
    while env.agents:
        assert all(seen[name] in env.observation_space(name) for name in env.agents)
        actions = {name: driver(seen[name], env.action_space(name).n) for name in env.agents}
        seen, rewards, *_ = env.step(actions)
        totals += np.reshape(list(rewards.values()), (game.seats, -1))
    arms, names = game.arm_set(), [f"seat_{seat}" for seat in range(game.seats)]
    trips = (game.solved.network.demand / arms.drivers)[arms.pair]
    expected = engine_utilities(game, names, spite=spite, rounds=20, seed=3)
    assert np.average(totals, 1, trips) == pytest.approx(expected)


def test_an_auction_worked_by_hand():
    env = AuctionEnv(DollarAuction(stake=10, budget=8), rounds=2, render_mode="ansi")
    env.reset(seed=1)
    first = env.agent_selection
    env.step(3)
    second = env.agent_selection
    assert env.observe(second)["action_mask"].tolist() == [1, 0, 0, 0, 1, 1, 1, 1, 1]
    assert f"{first} 3" in env.render()
    env.step(4)
    env.step(7)
    env.step(5)  # Too low, so a pass.
    assert env.rewards == {first: 3, second: -4}
    assert env.observe(second)["observation"].tolist()[-2:] == [4, 7]
    assert f"{first} bids 7; {second} passes" in env.render()


@pytest.mark.parametrize("rival", [*RIVALS, entrant("fixed", strategy="oneill")], ids=str)
def test_a_built_in_bids_as_it_does_in_a_match(rival):
    game = DollarAuction()
    expected = engine_utilities(game, ["learner"], [rival], rounds=300, seed=5)
    assert episode(VersusEnv(game, rival, rounds=300), 5) == pytest.approx(expected[0])


@each_auction
@pytest.mark.parametrize("rival", ["elp", "escalator"])
def test_rivals_play_the_variants_as_they_do_in_a_match(settings, rival):
    game = DollarAuction(**settings)
    expected = engine_utilities(game, ["learner"], [rival] * (game.bidders - 1), rounds=80, seed=5)
    assert episode(VersusEnv(game, rival, rounds=80), 5) == pytest.approx(expected[0])


def test_a_plug_in_is_asked_once_at_each_turn():
    def moody(view):
        view.memory["asked"] = view.memory.get("asked", 0) + 1
        dares = (view.memory["asked"] + view.started + view.rng.integers(2)) % 4
        return view.theirs + 1 if dares else None

    game = DollarAuction()
    expected = engine_utilities(game, ["learner"], [moody], rounds=80, seed=5)
    assert episode(VersusEnv(game, moody, rounds=80), 5) == pytest.approx(expected[0])


@pytest.mark.parametrize(
    "rival",
    [*[name for name in RIVALS if BUILT_INS[name].drives], entrant("fixed", strategy="shortest")],
    ids=str,
)
def test_a_built_in_drives_as_it_does_in_a_match(rival):
    game = Congestion(drivers=30, feedback="full")
    expected = engine_utilities(game, ["learner"], [rival], rounds=20, seed=5)
    assert episode(VersusEnv(game, rival, rounds=20), 5) == pytest.approx(expected[0])


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize("rival", ["elp", "escalator"])
@pytest.mark.parametrize("game", [DollarAuction(), Congestion(drivers=30)], ids=lambda g: g.table)
def test_gymnasiums_checker_has_no_complaint(game, rival):
    check_env(VersusEnv(game, rival, rounds=30, render_mode="ansi"))


def test_an_episode_without_a_turn_ends_at_its_first_step():
    env = VersusEnv(DollarAuction(), lambda view: view.budget, rounds=1)
    unasked = next(s for s in range(20) if not env.reset(seed=s)[0]["observation"][2])
    assert env.reset(seed=unasked)[0]["action_mask"].sum() == env.action_masks().sum() == 1
    assert env.step(0)[1:3] == (0, True)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "dropped"])
def test_nothing_outlives_an_environment_left_in_mid_auction(closed):
    def running():
        return threading.active_count(), psutil.Process().children()

    before = running()

    def rival(view):
        return view.theirs + 1

    env = VersusEnv(DollarAuction(bidders=3), ["escalator", rival])
    seen, _ = env.reset(seed=1)
    env.step(seen["observation"][1] + 1)
    assert running() == before
    state = weakref.ref(env._episodes.match.players[2].learners)
    if closed:
        env.close()
        env.close()
    else:
        del env
    gc.collect()
    assert state() is None


def test_a_rivals_fault_ends_the_episode():
    env = VersusEnv(DollarAuction(), lambda view: 1 // (view.round < 1) and None, rounds=5)
    with pytest.raises(FaultError, match="ZeroDivisionError"):
        episode(env, 1)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("action", [-1, 51, 2**70, 1.5, None, "3"])
def test_an_action_outside_the_space_is_refused_and_changes_nothing(action):
    auction, network = AuctionEnv(), NetworkEnv(Congestion(**NETWORKS[0]))
    single = VersusEnv(network.game)
    for env in (auction, network, single):
        env.reset(seed=1)
    with pytest.raises(InputError, match=r"bidder_\d: an action is a whole number from 0 to 50"):
        auction.step(action)
    with pytest.raises(InputError, match="driver_4: an action is a whole number from 0 to 2"):
        network.step(dict.fromkeys(network.agents, 0) | {"driver_4": action})
    with pytest.raises(InputError, match="whole number"):
        single.step([0, action, 0])
    assert "to move" in auction.render()
    assert network.render() == single.render() == "Round 0"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: AuctionEnv("grid"), "must be a DollarAuction"),
        (lambda: AuctionEnv(round=5), "did you mean 'rounds'"),
        (lambda: AuctionEnv(rounds=0), "rounds should be"),
        (lambda: AuctionEnv(spite=[0, 0, 1]), "each of 2 seats"),
        (lambda: AuctionEnv().reset(seed=-1), "a seed is"),
        (lambda: VersusEnv(DollarAuction(), "escalater"), "did you mean 'escalator'"),
        (lambda: VersusEnv(DollarAuction(), ["elp", "elp"]), "seats for 1, not 2"),
        (lambda: VersusEnv(DollarAuction(), entrant(bidder, isolated=True)), "is isolated"),
        (lambda: NetworkEnv(Congestion(drivers=2_000_000)), "up to 1,000,000 agents"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_missing_extra_gets_its_install_command():
    code = "import sys; sys.modules['pettingzoo'] = None; import outbid.environments"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert 'needs pettingzoo: run pip install ".[environments]" in a clone' in error
    assert 'or pip install "outbid[environments] @ git+URL"' in error
