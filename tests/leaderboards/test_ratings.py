import evalica
import nashpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from open_spiel.python.egt import alpharank
from scipy import optimize

from outbid import InputError
from outbid.leaderboards.ratings import (
    alpha_rank,
    bradley_terry,
    maximal_lottery,
    maximum_entropy_equilibrium,
    nash_average,
)

NAN = np.nan
CYCLE = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
RATINGS = [alpha_rank, bradley_terry, maximal_lottery, nash_average]
each_rating = pytest.mark.parametrize("rating", RATINGS)
seeds = pytest.mark.parametrize("seed", range(8))
fields = st.integers(1, 8).flatmap(
    lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1, 2, 9, NAN]), fill=st.nothing())
)


def cloned(matrix, order):
    return np.asarray(matrix, float)[np.ix_(order, order)]


@seeds
def test_bradley_terry_agrees_with_evalica(seed):
    wins = np.random.default_rng(seed).integers(1, 30, (6, 6)) * (1 - np.eye(6))
    # The prior is a seventh entrant that drew once with each.
    padded = np.pad(wins, (0, 1), constant_values=0.5) * (1 - np.eye(7))
    rows, columns = np.nonzero(padded)
    fit = evalica.bradley_terry(
        rows.tolist(),
        columns.tolist(),
        [evalica.Winner.X] * len(rows),
        weights=padded[rows, columns].tolist(),
        tolerance=1e-12,
        limit=100_000,
    )
    elo = 400 * np.log10(fit.scores.sort_index().to_numpy()[:6])
    assert bradley_terry(wins) == pytest.approx(1500 + elo - elo.mean(), abs=1e-3)


def test_odds_of_ten_to_one_are_400_points():
    assert bradley_terry([[0, 1e7], [1e6, 0]]) == pytest.approx([1700, 1300], abs=0.01)


# With seed 3 the chain all but splits in two, and OpenSpiel refuses it.
@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5, 6, 7])
def test_alpha_rank_agrees_with_openspiel(seed):
    payoffs = np.random.default_rng(seed).normal(-5, 3, (5, 5))
    expected = alpharank.compute(
        [payoffs], m=50, alpha=10 / np.ptp(payoffs), use_local_selection_model=False
    )[2]
    assert alpha_rank(payoffs) == pytest.approx(expected, abs=1e-6)


def test_alpha_rank_weighs_entrants_that_can_hardly_be_invaded():
    """Where both sides earn the same, detailed balance gives shares as exp(α (m − 2) u / 2)."""
    own = np.array([1, 0.99, 0.98])
    expected = np.exp(10 * 48 * own / 2)
    assert alpha_rank(np.diag(own)) == pytest.approx(expected / expected.sum())


def test_alpha_rank_uses_real_payoffs_and_not_just_leads():
    stag, hare = alpha_rank([[10, 0], [1, 1]])
    assert stag > 0.99 > hare


def test_an_entrants_mean_stands_in_for_its_self_play():
    played = alpha_rank([[2, 1, 3], [4, 2.1, 0.2], [0, 4, 2]])
    assert alpha_rank([[NAN, 1, 3], [4, NAN, 0.2], [0, 4, NAN]]) == pytest.approx(played)


@seeds
def test_the_equilibrium_agrees_with_nashpy(seed):
    payoffs = np.random.default_rng(seed).normal(size=(9, 9))
    leads = payoffs - payoffs.T
    mix = nashpy.Game(leads).linear_program()[0]
    assert maximal_lottery(payoffs) == pytest.approx(mix, abs=1e-6)
    assert nash_average(payoffs) == pytest.approx(leads @ mix, abs=1e-6)


@given(fields)
def test_no_equilibrium_has_more_entropy(matrix):
    leads, mix = np.nan_to_num(matrix - matrix.T), maximum_entropy_equilibrium(matrix)
    assert mix.sum() == pytest.approx(1)
    assert (leads @ mix).max() < 1e-5
    # Entropy is concave, so it is greatest where no other equilibrium lies uphill.
    downhill = np.log(mix.clip(min=1e-300))
    best = optimize.linprog(downhill, leads, np.zeros(len(mix)), np.ones((1, len(mix))), [1])
    assert best.fun >= downhill @ mix - 1e-4


def test_clones_split_a_share_and_sway_no_nash_average():
    field = cloned(np.pad(CYCLE, (0, 1)) + np.outer([3, 1, 2, 0], [0, 0, 0, 1]), [0, 1, 2, 2, 3])
    assert maximal_lottery(field) == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6, 0], abs=1e-6)
    assert nash_average(field) == pytest.approx([0, 0, 0, 0, -2], abs=1e-6)


@pytest.mark.parametrize("blur", [0, 1e-10, 1e-7, 1e-4])
def test_fields_of_near_clones_have_an_equilibrium(blur):
    rng = np.random.default_rng(0)
    for _ in range(25):
        field = cloned(rng.integers(0, 2, (20, 20)), rng.integers(0, 20, 24))
        field += blur * rng.normal(size=field.shape)
        assert ((field - field.T) @ maximal_lottery(field)).max() < 1e-6


def test_a_huge_loser_does_not_blur_the_best():
    assert maximal_lottery([[0, 1e-5, 1e6], [0, 0, 1e6], [0, 0, 0]]).tolist() == [1, 0, 0]


@each_rating
@pytest.mark.parametrize("field", [CYCLE, np.ones((4, 4)), np.full((3, 3), NAN), [[7]], [[NAN]]])
def test_a_level_field_is_rated_level(rating, field):
    level = {bradley_terry: 1500, nash_average: 0}.get(rating, 1 / len(field))
    assert rating(field) == pytest.approx([level] * len(field), abs=1e-6)


@each_rating
def test_the_unbeaten_come_first_and_the_winless_last(rating):
    field = 100 * np.triu(np.ones((5, 5)), 1) + 50 * np.eye(5)
    values = rating(field)
    assert np.isfinite(values).all()
    assert values[0] > values[1:].max()
    assert values[-1] == values.min()


@each_rating
@given(matrix=fields, data=st.data())
def test_order_is_nothing_and_clones_are_equal(rating, matrix, data):
    matrix = cloned(matrix, [0, *range(len(matrix))])
    order = data.draw(st.permutations(range(len(matrix))))
    values = rating(matrix)
    assert rating(cloned(matrix, order)) == pytest.approx(values[order], rel=1e-6, abs=1e-6)
    assert values[0] == pytest.approx(values[1], rel=1e-6)


@given(fields)
def test_the_unit_and_zero_of_payoffs_are_nothing(matrix):
    assert alpha_rank(1e6 * matrix - 1e8) == pytest.approx(alpha_rank(matrix))
    assert nash_average(1e-6 * matrix - 1e-4) * 1e6 == pytest.approx(nash_average(matrix), abs=1e-5)


@each_rating
def test_nobody_gets_no_rating_and_a_bad_matrix_a_message(rating):
    assert rating([]).shape == (0,)
    for bad in ([[1, 2]], [1, 2], 3, [[np.inf]]):
        with pytest.raises(InputError, match="a rating needs"):
            rating(bad)
