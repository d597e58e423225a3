import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbid.scenarios import DollarAuction, InputError
from outbid.scenarios.auction import (
    best_reply_value,
    best_response,
    malicious_duel,
    rungs,
    subgame_perfect,
)
from support import brute_force, golden


def test_backward_induction_opens_as_oneill_does():
    for case in golden.cases("oneill_openings"):
        if case["s"] == 1:
            with pytest.raises(InputError, match="stake"):
                DollarAuction(stake=1, budget=case["b"])
            continue
        game = DollarAuction(stake=case["s"], budget=case["b"])
        answers, oneill = subgame_perfect(game), game.strategy("oneill")
        solved = game.strategy(lambda x, y, answers=answers: answers[x, y])
        printed = np.array([oneill.answers(x, game.budget) for x in range(game.budget)])
        differences = sum(printed[at] != answers[at] for at in brute_force.states(game.budget))
        assert answers[0, 0] == oneill(0, 0) == case["opening"], case
        assert game.play(solved, solved).profits == (case["starter_profit"], 0), case
        assert rungs(game.stake, game.budget) == case["rungs"], case
        assert differences == case["states_where_printed_formula_differs"], case


def test_backward_induction_is_right_at_every_state():
    for case in golden.cases("subgame_perfect_tables"):
        answers = subgame_perfect(DollarAuction(stake=case["s"], budget=case["b"]))
        assert [[x, y, answers[x, y]] for x, y, _ in case["table"]] == case["table"]


def test_best_responses_are_the_known_ones():
    for case in golden.cases("best_responses"):
        game = DollarAuction(stake=case["s"], budget=case["b"])
        found = best_response(game, case["opponent"], case["sigma"], case["responder_starts"])
        assert found.utility == pytest.approx(case["utility"]), case
        assert found.trace.profits == (case["own_profit"], case["opponent_profit"]), case


@given(brute_force.tables(7), st.sampled_from([0, 0.3, 1]), st.booleans())
def test_the_best_response_to_any_table_is_that_of_a_full_search(table, spite, starts):
    game = DollarAuction(stake=4, budget=7)
    opponent = brute_force.Mixture({brute_force.as_function(table): 1})
    expected = brute_force.value(game, spite, opponent, starts)
    assert best_response(game, table, spite, starts).utility == pytest.approx(expected)


def test_a_reply_that_remembers_gets_more_from_a_mixture():
    game = DollarAuction(stake=4, budget=5)
    assert best_reply_value(game, {"oneill": 0.5, "never": 0.5}) == pytest.approx(1.75)


@given(st.integers(2, 9), st.integers(1, 9), st.sampled_from([0, 0.3, 1]), st.data())
def test_the_best_reply_to_any_mixture_is_that_of_a_full_search(stake, budget, spite, data):
    game = DollarAuction(stake=stake, budget=budget)
    names = st.sampled_from([*game.arm_set().names, "defer(oneill)", "defer(ladder(1,2,7))"])
    mix = data.draw(st.dictionaries(names, st.integers(1, 5), min_size=1, max_size=6))
    opponent = brute_force.Mixture({game.strategy(name): mix[name] for name in mix})
    expected = np.mean([brute_force.value(game, spite, opponent, starts) for starts in (0, 1)])
    assert best_reply_value(game, mix, spite) == pytest.approx(expected)


@pytest.mark.parametrize("case", golden.cases("zero_sum"))
def test_the_malicious_duel_has_the_known_value(case):
    game = DollarAuction(stake=case["s"], budget=case["b"])
    rows, columns = case["rows"], case["columns"]
    if rows == "all":
        rows = columns = brute_force.all_tables(game.budget)
    solution, matrix = malicious_duel(game, rows, columns), game.profits(rows, columns)[0]
    assert solution.value == pytest.approx(case["value"], abs=1e-8)
    assert (solution.rows @ matrix).min() == pytest.approx(case["value"], abs=1e-8)
    assert (matrix @ solution.columns).max() == pytest.approx(case["value"], abs=1e-8)
    if "pure_saddle_point" in case:
        assert (matrix.min(axis=1).max() == matrix.max(axis=0).min()) == case["pure_saddle_point"]
    if "matrix" in case:
        assert matrix.tolist() == case["matrix"]
        assert solution.rows == pytest.approx(case["row_mix"])
        assert solution.columns == pytest.approx(case["column_mix"])
