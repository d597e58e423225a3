import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outbid.agents.elp import theory_rate
from outbid.experiments.bounds import bounded, corollary_3, theorem_2, theorem_5
from outbid.experiments.claims import at_least, at_most, equal, grows


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (at_most("", 5, 5, 6), "true"),
        (at_most("", 5, 4, 6), "false"),
        (at_most("", 5, 6, 6), "vacuous"),
        (at_most("", 8, 7, 6), "false"),
        (at_most("", math.nan, 7, 6), "false"),
        (at_least("", 5, 5), "true"),
        (at_least("", 4, 5), "false"),
        (at_least("", math.nan, 5), "false"),
        (equal("", 5, 5), "true"),
        (equal("", 5.01, 5), "false"),
    ],
)
def test_a_verdict_follows_the_measure(claim, holds):
    assert claim.holds == holds


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.floats(-2, 2), st.floats(0.01, 100))
def test_growth_is_judged_by_its_exponent(power, factor):
    rows = pd.DataFrame({"x": [1, 10, 300], "y": [factor * x**power for x in (1, 10, 300)]})
    assert grows("", rows, "x", "y", power - 0.01, power + 0.01).holds == "true"
    assert grows("", rows, "x", "y", least=power + 0.01).holds == "false"
    assert grows("", rows, "x", "y", most=power - 0.01).holds == "false"


def test_growth_with_no_exponent_is_not_true():
    assert grows("", pd.DataFrame({"x": [1, 2], "y": [1, -1]}), "x", "y", most=1).holds == "false"


@pytest.mark.parametrize("regret", [11, math.nan])
def test_one_match_beyond_its_bound_fails_them_all(regret):
    rows = pd.DataFrame({"regret": [50, regret, 1], "bound": [60, 10, 60], "rounds": 100})
    assert bounded("", rows).holds == "false"
    assert bounded("", rows.drop(1)).holds == "true"


def test_theorem_2_at_the_best_rate_is_corollary_3():
    rate = theory_rate(26, 9, 10**6)
    size = {"arms": 26, "independence": 9, "rounds": 10**6, "rate": rate, "least_chance": rate}
    rows = pd.DataFrame([size]).astype(float)
    assert theorem_2(rows)[0] == pytest.approx(corollary_3(rows)[0])


def test_theorem_5_is_the_printed_formula():
    rows = pd.DataFrame([{"arms": 10_000, "rounds": 50, "least_chance": 0.6}])
    assert theorem_5(rows)[0] == pytest.approx(300 * math.sqrt(6 * 4) * math.log(10))
