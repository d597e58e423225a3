import itertools

import numpy as np
import pytest

from outbid import InputError
from outbid.scenarios.congestion import assess_profile, resource_game, rosenthal
from support import golden

GAMES = {each["game"]: (each["edges"], each["paths"]) for each in golden.cases("wardrop")}


def each_case(section):
    return pytest.mark.parametrize("case", golden.cases(section), ids=lambda case: case["game"])


def pure(network, counts):
    return assess_profile(network, network.allowed, np.eye(len(counts)).repeat(counts, axis=0))


def measures(profile):
    """The known Nash gaps are the worst driver's."""
    return [profile.mean_loss, profile.worst_gap, profile.relative_gap, profile.potential]


def check_pure(network, case):
    profile = pure(network, case["counts"])
    potential = rosenthal(network, network.allowed, case["counts"])
    keys = ("mean_cost", "nash_gap", "wardrop_relative_gap", "phi", "rosenthal_over_n")
    assert [*measures(profile), potential] == pytest.approx([case[key] for key in keys], abs=1e-9)


@each_case("pure_profiles")
def test_pure_profiles_have_their_known_measures(case):
    check_pure(resource_game(*GAMES[case["game"]]), case)


@each_case("pure_equilibria")
def test_the_profiles_with_no_gap_are_the_known_equilibria(case):
    network, drivers = resource_game(*GAMES[case["game"]]), case["n"]
    splits = itertools.product(range(drivers + 1), repeat=len(network.allowed))
    profiles = {counts: pure(network, counts) for counts in splits if sum(counts) == drivers}
    stable = {counts for counts, profile in profiles.items() if profile.worst_gap < 1e-12}
    assert stable == {tuple(each["counts"]) for each in case["equilibria"]}
    assert min(each.mean_loss for each in profiles.values()) == pytest.approx(
        case["optimal_mean_cost"]
    )
    for each in case["equilibria"]:
        check_pure(network, each)


@each_case("mixed_profiles")
def test_mixed_profiles_have_their_known_measures(case):
    network = resource_game(*GAMES[case["game"]])
    routes = network.allowed
    profile = assess_profile(network, routes, case["profile"])
    keys = ("expected_mean_cost", "nash_gap", "wardrop_relative_gap", "phi")
    assert measures(profile) == pytest.approx([case[key] for key in keys], abs=1e-9)
    assert profile.losses == pytest.approx(np.array(case["deviation_costs"]), abs=1e-9)
    flows = routes.load(np.mean(case["profile"], axis=0), len(network.costs))
    assert routes.sums(network.costs.at(flows)) == pytest.approx(case["phi_gradient"], abs=1e-9)


@pytest.mark.parametrize(
    ("mixes", "cause"),
    [
        ([[1, 0]], "each of 4 chances"),
        ([], "each of 4 chances"),
        ([[0.5, 0.4, 0, 0], [0, 0, 1, 0]], "add up to 1"),
        ([[0.5, 0, 0.5, 0], [0, 0, 1, 0]], "routes of one pair"),
        ([[1, 0, 0, 0], [0, 1, 0, 0]], "all weigh the same"),
    ],
)
def test_an_impossible_profile_is_refused(mixes, cause):
    network = resource_game([[1], [0, 1]], [[[0], [1]], [[0], [1]]])
    with pytest.raises(InputError, match=cause):
        assess_profile(network, network.allowed, mixes)
