import pandas as pd
import pytest
from scipy import stats

import outbid
from outbid.scenarios import DollarAuction


def board_of(entrants, **options):
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=50, repetitions=5, **options)
    return outbid.Leaderboard(tournament.run(workers=1))


def fixed(name, strategy):
    return outbid.entrant("fixed", name=name, strategy=strategy)


def test_the_two_seats_of_self_play_are_one_observation():
    board = board_of(["random"], self_play=True)
    matches = board.results.payoffs.groupby("repetition")["payoff"].mean()
    low, high = stats.ttest_1samp(matches, 0).confidence_interval()
    row = board.table.loc[0]
    assert [row.score, row.high - row.low] == pytest.approx([matches.mean(), high - low])


def test_own_utility_stands_beside_the_score():
    table = board_of(["malicious", "oneill"]).table.set_index("entrant")
    assert table.loc["malicious", "utility"] == pytest.approx(-table.loc["oneill", "score"])


def test_equal_scores_share_a_rank():
    table = board_of([fixed("b", "never"), fixed("a", "never"), "oneill"]).table
    assert table[["rank", "entrant"]].to_numpy().tolist() == [[1, "oneill"], [2, "a"], [2, "b"]]


def test_never_bidding_is_a_line_at_zero_and_not_an_entrant():
    board = board_of([fixed("rash", "allin"), fixed("shy", "never")])
    text = repr(board).partition("Rank")[2]
    assert text.index("shy") < text.index("never bidding") < text.index("rash")
    assert board.table["entrant"].tolist() == ["shy", "rash"]


def test_names_stay_text_in_a_terminal_and_a_spreadsheet(tmp_path):
    board = board_of([fixed("=1+1", "oneill"), fixed('[red]Zoë, "Z"', "never")])
    assert '[red]Zoë, "Z"' in repr(board)
    board.write(tmp_path)
    names = pd.read_csv(tmp_path / "leaderboard.csv")["entrant"]
    assert names.tolist() == ["'=1+1", '[red]Zoë, "Z"']
