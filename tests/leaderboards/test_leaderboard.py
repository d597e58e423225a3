import pandas as pd
import pytest
from scipy import stats

import outbid
from outbid.scenarios import DollarAuction


def board_of(entrants, out=None, **options):
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=50, repetitions=5, **options)
    return outbid.Leaderboard(tournament.run(out, workers=1))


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


def test_files_are_written_again_only_if_they_or_what_they_show_have_changed(tmp_path):
    results = outbid.Results(board_of(["elp", "oneill"], out=tmp_path).results.folder)
    board, page = outbid.Leaderboard(results), tmp_path / "report.html"
    files = board.write(tmp_path)
    first, text = page.stat().st_ino, page.read_bytes()
    assert board.write(tmp_path) == files
    assert page.stat().st_ino == first
    page.write_text("damaged")
    board.write(tmp_path)
    assert page.read_bytes() == text
    (tmp_path / "payoffs.csv").unlink()
    assert all(each.exists() for each in board.write(tmp_path))
    outbid.Leaderboard(results, "regret").write(tmp_path)
    assert page.read_bytes() != text


def test_a_large_ring_has_ratings_only_if_they_are_asked_for():
    names = [f"e{n:03}" for n in range(201)]
    ring = list(zip(names, names[1:] + names[:1], strict=True))
    entrants = [fixed(name, f"ladder({1 + n % 19},1,20)") for n, name in enumerate(names)]
    board = board_of(entrants, edges=ring)
    assert board.table["elo"].isna().all()
    assert "elo" not in board.leaders
    assert any("--all-views" in note for note in board.notes)
    whole = outbid.Leaderboard(board.results, all_views=True).table
    assert whole["elo"].mean() == pytest.approx(1500)
    worst = board.pairs().min(axis=1)[board.table["entrant"]]
    assert board.table["worst"].tolist() == whole["worst"].tolist() == worst.tolist()
    assert board.table["chance_first"].sum() == pytest.approx(1)
