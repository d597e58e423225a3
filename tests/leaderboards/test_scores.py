import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from outbid.leaderboards.scores import Scores


def score_of(**against):
    rows = [
        ("me", opponent, f"me vs {opponent}", repetition, float(payoff))
        for opponent, payoffs in against.items()
        for repetition, payoff in enumerate(payoffs)
    ]
    table = pd.DataFrame(rows, columns=["entrant", "opponent", "lineup", "repetition", "payoff"])
    return Scores(table).table.loc["me"].tolist()


def test_a_symmetric_sample_gives_students_interval():
    sample = [1, 5, -2, 8, 3]
    interval = stats.ttest_1samp(sample, 0).confidence_interval()
    assert score_of(a=sample) == pytest.approx([3, *interval])


samples = st.lists(st.integers(-50, 20), min_size=2, max_size=8, unique=True)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(samples, samples)
def test_two_opponents_weigh_the_same_and_give_welchs_interval_moved_for_skew(a, b):
    # Half the sum of two means is the difference between the means of a/2 and -b/2.
    welch = stats.ttest_ind(np.divide(a, 2), np.divide(b, -2), equal_var=False)
    mean = (np.mean(a) + np.mean(b)) / 2
    third = sum(stats.moment(each, 3) / len(each) ** 2 for each in (a, b)) / 8
    variance = (stats.sem(a) ** 2 + stats.sem(b) ** 2) / 4
    shift = third / variance * (2 * 1.959964**2 + 1) / 6
    bounds = np.add(welch.confidence_interval(), shift)
    assert score_of(a=a, b=b) == pytest.approx([mean, *bounds], abs=1e-5)


def test_differences_between_opponents_are_not_noise():
    assert score_of(a=[8, 8], b=[-2, -2]) == [3, 3, 3]


def test_a_line_up_played_once_leaves_no_interval():
    assert score_of(a=[1, 3], b=[4]) == pytest.approx([3, np.nan, np.nan], nan_ok=True)
