import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outbid
from outbid.leaderboards.leave_one_out import means_without
from outbid.leaderboards.scores import Scores


@given(st.integers(0, 1000), st.integers(2, 4), st.booleans())
def test_the_means_are_those_of_a_board_without_the_entrant(seed, seats, self_play):
    rng = np.random.default_rng(seed)
    draw = itertools.combinations_with_replacement if self_play else itertools.combinations
    rows = [
        ("".join(line_up), repetition, entrant, opponent, rng.normal())
        for line_up in draw("abcde", seats)
        for repetition in range(rng.integers(1, 3))
        for entrant, opponent in itertools.permutations(line_up, 2)
    ]
    payoffs = pd.DataFrame(rows, columns=["lineup", "repetition", "entrant", "opponent", "payoff"])
    for absent, means in means_without(payoffs, "payoff").iterrows():
        rest = Scores(payoffs[~payoffs["lineup"].str.contains(absent)])
        assert means.dropna().to_dict() == pytest.approx(rest.table["mean"].to_dict())


def test_the_notes_say_whose_absence_would_change_first_place():
    board = outbid.Leaderboard(outbid.load("grid", rounds=1_000, repetitions=2).run(workers=1))
    first, expected = board.leaders["payoff"], []
    for absent in sorted(board.ranked["entrant"]):
        leader = outbid.Leaderboard(board.results, without=[absent]).table["entrant"][0]
        expected += [(absent, leader)] * (leader not in first and [absent] != first)
    assert board.leaders_without == expected != []
    assert any("without {}, {} leads".format(*expected[0]) in note for note in board.notes)
