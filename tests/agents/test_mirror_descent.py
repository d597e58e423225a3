import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from outbid.agents import MirrorDescent
from outbid.agents.mirror_descent import mirror_step
from outbid.scenarios import Congestion
from outbid.scenarios.compiled import kernel
from outbid.scenarios.congestion import resource_game
from outbid.tournament.congestion_match import CongestionMatch
from support import golden

each_regulariser = pytest.mark.parametrize("regulariser", ["entropy", "euclidean"])


@kernel
def compiled_step(mix, gradient, step, floor, entropy):
    mirror_step(mix, gradient, step, floor, entropy)


def stepped(mix, gradient, step, floor, regulariser):
    mix, gradient = np.array(mix, float), np.array(gradient, float)
    compiled_step(mix, gradient, float(step), float(floor), regulariser == "entropy")
    return mix


def plain_step(mix, gradient, step, floor, regulariser):
    def moved(shift):
        move = step * np.asarray(gradient) + shift
        return np.maximum(floor, mix * np.exp(-move) if regulariser == "entropy" else mix - move)

    return moved(brentq(lambda shift: moved(shift).sum() - 1, -100, 100, xtol=1e-14))


def alone(costs, agent, feedback="full"):
    network = resource_game([[cost] for cost in costs], [[link] for link in range(len(costs))])
    return CongestionMatch(Congestion(network=network, drivers=1, feedback=feedback), [agent])


@pytest.mark.parametrize("case", golden.cases("mirror_steps"))
def test_steps_have_their_known_values(case):
    mix = stepped(*(case[key] for key in ("pi", "gradient", "eta", "floor", "regulariser")))
    assert mix == pytest.approx(case["next"], abs=1e-9)


@each_regulariser
@given(st.integers(0, 2**32), st.integers(1, 20), st.sampled_from([0, 0.001, 0.04]))
def test_a_step_is_the_projection_that_a_root_finder_gives(regulariser, seed, arms, floor):
    rng = np.random.default_rng(seed)
    mix = floor + (1 - floor * arms) * rng.dirichlet(np.ones(arms))
    arguments = mix, rng.uniform(-3, 3, arms), rng.uniform(0, 4), floor, regulariser
    assert stepped(*arguments) == pytest.approx(plain_step(*arguments), abs=1e-10)


@each_regulariser
def test_a_driver_keeps_to_a_fixed_episode_floor_and_step(regulariser):
    costs, mix = [3, 1, 2], np.full(3, 1 / 3)
    match = alone(costs, MirrorDescent(regulariser=regulariser, episode=7, floor=0.05, step=0.2))
    for _ in range(20):
        assert match.advance(6).players[0].learners.mix[:3] == pytest.approx(mix)
        mix = plain_step(mix, costs, 0.2, 0.05, regulariser)
        assert match.advance(1).players[0].learners.mix[:3] == pytest.approx(mix)
    assert mix == pytest.approx([0.05, 0.9, 0.05])


@each_regulariser
def test_the_default_does_not_depend_on_the_unit_of_cost(regulariser):
    agent = MirrorDescent(regulariser=regulariser)
    matches = [alone(np.array([3, 2.5, 2.75]) * unit, agent, "bandit") for unit in (1, 1024)]
    small, large = (match.advance(60).players[0].learners.mix[:3] for match in matches)
    assert small == pytest.approx(large)
    assert small[1] > small[2] > small[0]


def test_a_route_that_was_not_tried_keeps_its_last_estimate():
    match, estimates = alone([3, 1, 2], MirrorDescent(episode=1, step=0.01), "bandit"), None
    for _ in range(12):
        player = match.advance(1).players[0]
        route = player.fleet.chosen[0]
        estimates = estimates or [[3, 1, 2][route]] * 3
        estimates[route] = [3, 1, 2][route]
        assert player.learners.gradient[:3].tolist() == estimates


@each_regulariser
def test_a_huge_step_with_no_floor_leaves_a_mix(regulariser):
    mix = stepped([0.5, 0.5], [1, 2], 1e6, 0, regulariser)
    for gradient in ([1, 2], [1, 2], [2, 1], [2, 1]):
        mix = stepped(mix, gradient, 1e6, 0, regulariser)
        assert mix.sum() == pytest.approx(1)


@pytest.mark.skipif("OUTBID_TNTP" not in os.environ, reason="OUTBID_TNTP names no folder")
@pytest.mark.parametrize("name", ["SiouxFalls", "Anaheim"])
def test_the_default_brings_a_real_network_within_one_percent(name):
    stem = Path(os.environ["OUTBID_TNTP"], name, name)
    game = Congestion(network=f"{stem}_net.tntp", demand=f"{stem}_trips.tntp", drivers=36_060)
    gaps = CongestionMatch(game, ["mirror-descent"], 5_000).advance().log().curves["relative_gap"]
    assert gaps[-1] < 0.01 < gaps[0]
