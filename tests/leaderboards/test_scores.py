import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from outbid.leaderboards.scores import scores


def score_of(**against):
    rows = [
        ("me", opponent, f"me vs {opponent}", repetition, float(payoff))
        for opponent, payoffs in against.items()
        for repetition, payoff in enumerate(payoffs)
    ]
    table = pd.DataFrame(rows, columns=["entrant", "opponent", "lineup", "repetition", "payoff"])
    return scores(table, "payoff").loc["me"].tolist()


def test_one_opponent_gives_students_interval():
    sample = [1, 4, -2, 7, 3]
    interval = stats.ttest_1samp(sample, 0).confidence_interval()
    assert score_of(a=sample) == pytest.approx([2.6, *interval])


samples = st.lists(st.integers(-50, 20), min_size=2, max_size=8, unique=True)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(samples, samples)
def test_two_opponents_weigh_the_same_and_give_welchs_interval(a, b):
    # Half the sum of two means is the difference between the means of a/2 and -b/2.
    welch = stats.ttest_ind(np.divide(a, 2), np.divide(b, -2), equal_var=False)
    mean = (np.mean(a) + np.mean(b)) / 2
    assert score_of(a=a, b=b) == pytest.approx([mean, *welch.confidence_interval()])


def test_differences_between_opponents_are_not_noise():
    assert score_of(a=[8, 8], b=[-2, -2]) == [3, 3, 3]


def test_a_line_up_played_once_leaves_no_interval():
    assert score_of(a=[1, 3], b=[4]) == pytest.approx([3, np.nan, np.nan], nan_ok=True)
