import itertools

import pytest

from outbid.scenarios import DollarAuction, InputError
from support import brute_force

GAME = DollarAuction(stake=5, budget=12)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("oniell", "did you mean 'oneill'"),
        ("", "unknown strategy ''"),
        ("ladder", r"as ladder\(opening,raise,limit\)"),
        ("ladder(1,2)", r"as ladder\(opening,raise,limit\)"),
        ("ladder(1,2,3", r"as ladder\(opening,raise,limit\)"),
        ("threshold(-1)", "in whole numbers"),
        ("threshold(1.5)", "in whole numbers"),
        ("threshold(1 2)", "in whole numbers"),
        ("threshold(12345678901)", "in whole numbers"),
        ("never(1)", "as never$"),
        ("never(", "as never$"),
        ("defer", r"as defer\(strategy\)"),
        ("defer(oneill", r"as defer\(strategy\)"),
        ("defer(oniell)", "did you mean 'oneill'"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        GAME.strategy(name)


def test_case_and_spaces_in_a_name_do_not_matter():
    assert GAME.strategy(" Defer( Ladder (1, 3, 05) ) ").name == "defer(ladder(1,3,5))"


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ([], "from 1 to 10,000 arms, not 0"),
        (["never"] * 10_001, "not 10,001"),
        ("threshold", '"default", "thresholds"'),
        (3, "must be a list of strategies"),
        (["never", "alin"], "did you mean 'allin'"),
        ([{(0, 0): 13}], r"at \(0, 0\): the bid 13 is above the budget"),
        ([{(1, 4): 2}], r"at \(1, 4\): the bid 2 is below"),
        ([lambda mine, theirs: theirs + 0.5], "whole number"),
    ],
)
def test_a_bad_arm_list_is_explained(arms, message):
    with pytest.raises(InputError, match=message):
        GAME.arm_set(arms)


def test_strategies_behave_alike_just_when_no_opponent_tells_them_apart():
    game, tables = DollarAuction(stake=3, budget=3), brute_force.all_tables(3)
    functions = [brute_force.as_function(table) for table in tables]
    endings = [
        [brute_force.last_bids(game, me, rival, first) for rival in functions for first in (0, 1)]
        for me in functions
    ]
    behaviours = [game.strategy(table).behaviour() for table in tables]
    for f, g in itertools.combinations(range(len(tables)), 2):
        assert (behaviours[f] == behaviours[g]) == (endings[f] == endings[g])
