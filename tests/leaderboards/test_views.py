import numpy as np
import pytest

import outbid
from outbid.agents import Fixed
from outbid.leaderboards import ratings
from outbid.leaderboards.measures import MEASURES
from outbid.scenarios import Congestion, DollarAuction


def play(entrants, game=None, **options):
    tournament = outbid.Tournament(game or DollarAuction(), entrants, rounds=40, **options)
    return tournament.run(workers=1)


@pytest.mark.parametrize("view", ["elo", "nash-average", "alpha-rank", "lottery"])
def test_a_rating_ranks_the_unbeaten_first_and_ties_clones(view):
    shy = [Fixed(name=name, strategy="never") for name in "ab"]
    board = outbid.Leaderboard(play([*shy, "oneill"], repetitions=2), view)
    assert board.table[["rank", "entrant"]].to_numpy().tolist() == [
        [1, "oneill"],
        [2, "a"],
        [2, "b"],
    ]
    assert "no interval" in repr(board)
    assert "disagree" not in repr(board)


def test_the_notes_say_when_views_disagree():

    board = outbid.Leaderboard(
        play(["malicious", "oneill", Fixed(strategy="never")], repetitions=9)
    )
    assert set(board.leaders["payoff"]).isdisjoint(board.leaders["utility"])
    assert any("disagree" in note and "malicious by utility" in note for note in board.notes)


@pytest.mark.parametrize("self_play", [False, True])
@pytest.mark.parametrize("seats", [2, 3])
def test_ratings_are_of_the_pairs_means_in_any_line_up(seats, self_play):
    game = Congestion(network="pigou", drivers=12, seats=seats)
    results = play(["random", "elp", "oneill", "exp3"], game, repetitions=2, self_play=self_play)
    table = outbid.Leaderboard(results).table.set_index("entrant").sort_index()
    means = np.full((4, 4), np.nan)
    own = results.seats.groupby(["lineup", "entrant"])["payoff"].mean()
    for i, j in np.ndindex(4, 4):
        me, other = table.index[i], table.index[j]
        shared = [e for e in results.line_ups if me in e and e.count(other) > (i == j)]
        if shared:
            means[i, j] = np.mean([own[outbid.tournament.schedule.label(e), me] for e in shared])
    assert np.isnan(means.diagonal()).all() != self_play
    assert table["alpha_rank"].tolist() == pytest.approx(ratings.alpha_rank(means))
    assert table["nash_average"].tolist() == pytest.approx(ratings.nash_average(means), abs=1e-7)


@pytest.mark.parametrize("view", MEASURES)
def test_one_entrant_or_none_makes_a_board_by_any_view(view):
    results = play(["elp"], repetitions=2, self_play=True)
    alone = outbid.Leaderboard(results, view).table.loc[0]
    assert alone[["rank", "elo", "nash_average", "alpha_rank", "lottery"]].tolist() == [
        1,
        1500,
        0,
        1,
        1,
    ]
    empty = outbid.Results(results.folder)
    empty._line_ups = []
    board = outbid.Leaderboard(empty, view)
    assert board.table.empty
    assert all([repr(board), board.to_markdown(), board.to_latex(), board.to_json()])
