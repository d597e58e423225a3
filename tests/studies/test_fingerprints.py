import numpy as np
import pytest
from scipy import stats

import outbid
from outbid.scenarios import Congestion, DollarAuction
from support.runs import write


def test_cells_match_the_exact_profits_and_a_rerun_plays_nothing(tmp_path):
    game = DollarAuction(stake=10, budget=24)
    study = outbid.fingerprint("oneill", game, size=4, out=tmp_path, workers=1)
    for row in study.table.itertuples():
        ladder = f"ladder({row.opening},1,{row.limit})"
        mine, theirs = game.profits(["oneill"], [ladder])
        assert (row.payoff, row.probe_payoff) == pytest.approx((mine[0, 0], theirs[0, 0]), abs=0.8)
        assert study.grid.loc[row.limit, row.opening] == row.payoff
    assert study.results.matches == 5 * len(study.table) == 5 * 13
    assert outbid.fingerprint("oneill", game, size=4, out=tmp_path).results.played == 0


def test_a_cells_interval_is_that_of_its_own_matches():
    study = outbid.fingerprint("random", size=2, rounds=20, workers=1)
    own = study.results.payoffs.query("opponent == 'probe 1 to 50'")["payoff"]
    row = study.table.set_index(["opening", "limit"]).loc[1, 50]
    assert row["high"] - row["low"] == pytest.approx(2 * stats.t.ppf(0.975, 4) * stats.sem(own))


def test_copies_of_a_probe_fill_the_other_seats():
    game = DollarAuction(budgets=[20, 30, 40])
    study = outbid.fingerprint("elp", game, size=2, rounds=20, workers=1)
    assert ("elp", "probe 1 to 40", "probe 1 to 40 #2") in study.results.line_ups
    assert len(study.results.line_ups) == len(study.table) == 3


def test_in_a_network_spite_hurts_and_randomness_blunts_it():
    game = Congestion(network="grid", drivers=200, seats="all")
    grid = outbid.fingerprint("oneill", game, size=2, rounds=400, workers=1).grid
    harm = grid[0] - grid[1]
    assert harm[0] > 3 * np.abs(harm[1])


def test_a_driver_in_the_default_game_is_told_to_name_a_network(tmp_path):
    (file,) = write(tmp_path, driver="def route(view):\n    return 0\n")
    with pytest.raises(outbid.InputError, match="name a game such as grid"):
        outbid.fingerprint(file, size=2, workers=1)


def test_a_faulty_function_gets_its_fault():
    def clumsy(view):
        return 1 / 0

    with pytest.raises(outbid.InputError, match=r"clumsy has a fault.*ZeroDivisionError"):
        outbid.fingerprint(clumsy, size=2, workers=1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"size": 1}, "from 2 to 40"),
        ({"self_play": True}, "own schedule"),
        ({"game": DollarAuction(bidders=11)}, "up to 10 bidders"),
        ({"game": 3}, "an auction or a network"),
    ],
)
def test_bad_input_gets_a_message(given, message):
    with pytest.raises(outbid.InputError, match=message):
        outbid.fingerprint("elp", **given)
