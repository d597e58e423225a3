import nashpy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import outbid
from outbid.leaderboards.evolution.dynamics import moran, replicator
from outbid.leaderboards.ratings.evolution import fixation
from outbid.scenarios import Congestion, DollarAuction

FIELD = [
    outbid.entrant("fixed", name=name, strategy=strategy)
    for name, strategy in {"=shy": "never", "[red]bold": "allin", "fair": "ladder(1,1,9)"}.items()
]


def played(**options):
    tournament = outbid.Tournament(DollarAuction(), FIELD, rounds=50, repetitions=2, **options)
    return tournament.run(workers=1)


@pytest.fixture(scope="module")
def results():
    return played()


def absorption(payoffs, size):
    """The chance that one of type 1 takes over, from the Markov chain's linear system."""
    system = np.eye(size + 1)
    for mutants in range(1, size):
        counts = np.array([size - mutants, mutants])
        weights = counts * np.exp((payoffs @ counts - payoffs.diagonal()) / (size - 1))
        down, up = weights * counts[::-1]
        system[mutants, [mutants - 1, mutants + 1]] = -np.array([down, up]) / (down + up)
    return np.linalg.solve(system, np.eye(size + 1)[-1])[1]


@pytest.mark.parametrize("size", [2, 10, 1_000, 20_000])
@pytest.mark.parametrize("lead", [-2, -0.01, 0.01, 2])
def test_fixation_at_constant_fitness_has_the_closed_form(size, lead):
    with np.errstate(over="ignore"):
        expected = np.expm1(-lead) / np.expm1(-lead * size)
    payoffs = np.array([[-5, -5], [lead - 5, lead - 5]], float)
    assert fixation(payoffs, size)[0, 1] == pytest.approx(expected, rel=1e-8, abs=1e-300)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(arrays(float, (2, 2), elements=st.floats(-1, 1)), st.integers(2, 15))
def test_fixation_solves_the_markov_chain(payoffs, size):
    assert fixation(payoffs, size)[0, 1] == pytest.approx(absorption(payoffs, size), abs=1e-9)


def test_simulated_mutants_take_over_as_often_as_the_chain_says():
    payoffs, runs = np.array([[-1.0, -2.0], [-0.2, -2.5]]), 10_000
    _, wins = moran(payoffs, np.array([0.8, 0.2]), np.array([0, 1_000]), 5, runs, 1)
    expected = absorption(payoffs, 5)
    assert wins.sum() == pytest.approx(1)
    assert wins[1] == pytest.approx(expected, abs=4 * (expected * (1 - expected) / runs) ** 0.5)


def test_without_selection_each_takes_over_by_its_first_share():
    start = np.array([0.1, 0.55, 0.05, 0.3])
    _, wins = moran(np.zeros((4, 4)), start, np.array([0, 1_000]), 3, 5_000, 1)
    assert wins == pytest.approx(start, abs=0.03)


def test_a_large_population_follows_the_replicator():
    payoffs = np.random.default_rng(2).uniform(-0.1, 0.1, (4, 4))
    start, times = np.full(4, 0.25), np.array([0, 10, 30])
    expected = replicator(payoffs, start, times)
    assert abs(expected[-1] - start).max() > 0.1
    assert moran(payoffs, start, times, 200_000, 4, 1)[0] == pytest.approx(expected, abs=0.02)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(arrays(float, (4, 4), elements=st.floats(0, 1)))
def test_the_replicator_agrees_with_nashpy(payoffs):
    start, times = np.array([0.1, 0.2, 0.3, 0.4]), np.arange(11)
    expected = nashpy.Game(payoffs).replicator_dynamics(start, times)
    assert replicator(payoffs - 7, start, times) == pytest.approx(expected, abs=1e-5)


def test_stand_ins_are_mean_payoffs_and_are_announced(results):
    evolution = outbid.evolve(results, population=8, selection=2)
    payoffs = evolution.payoffs.to_numpy().copy()
    np.fill_diagonal(payoffs, np.nanmean(payoffs, axis=1))
    expected = absorption(2 * payoffs[1:, 1:] / np.ptp(payoffs), 8)
    assert evolution.fixation.loc["[red]bold", "fair"] == pytest.approx(expected)
    assert "--self-play" in " ".join(evolution.notes)
    assert "self-play" not in " ".join(outbid.evolve(played(self_play=True)).notes)


def test_the_seed_decides_the_moran_runs(results):
    first, again, other = (outbid.evolve(results, seed=seed).shares for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
    assert np.allclose(first.groupby(["process", "generation"])["share"].sum(), 1)


def test_in_a_network_two_kinds_of_driver_settle_where_they_earn_alike():
    game = Congestion(network="pigou", drivers=20)
    run = outbid.Tournament(game, ["random", "oneill"], rounds=50, self_play=True).run(workers=1)
    evolution = outbid.evolve(run, start={"oneill": 3}, selection=10)
    assert evolution.shares["share"][:2].tolist() == pytest.approx([0.75, 0.25])
    lead = evolution.payoffs.loc["random"] - evolution.payoffs.loc["oneill"]
    share = evolution.table.set_index("entrant")["replicator"]["random"]
    assert share == pytest.approx(lead["oneill"] / (lead["oneill"] - lead["random"]), abs=1e-4)


def test_names_stay_text(results, tmp_path):
    evolution = outbid.evolve(results)
    evolution.write(tmp_path)
    assert "[red]bold" in repr(evolution)
    assert "[red]bold" in (tmp_path / "moran.svg").read_text()
    assert set(pd.read_csv(tmp_path / "fixation.csv")["mutant"]) == {"'=shy", "[red]bold", "fair"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"population": 1}, "population should be greater"),
        ({"selection": float("nan")}, "selection"),
        ({"populaton": 5}, "did you mean 'population'"),
        ({"start": {"fiar": 1}}, "did you mean 'fair'"),
        ({"population": 10**6}, "up to 2,000,000,000"),
    ],
)
def test_bad_settings_get_a_message(results, given, message):
    with pytest.raises(outbid.InputError, match=message):
        outbid.evolve(results, **given)
