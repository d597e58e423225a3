import sys

import nashpy
import numpy as np
import pyspiel
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from open_spiel.python import policy
from open_spiel.python.algorithms.exploitability import nash_conv

import outbid
from outbid import InputError, entrant
from outbid.normal_form import NormalForm
from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.auction import malicious_duel
from outbid.tournament.auction_match import AuctionMatch


def named(name):
    payoffs = np.array([[1.0], [-0.0]]), np.array([[1e-7], [2.5]])
    return NormalForm(name, (name, "b"), ((name, "y"), ("z",)), payoffs)


@pytest.mark.parametrize(
    ("settings", "spites"),
    [({"budget": 12}, (0, 0)), ({"budget": 12}, (0.3, 1)), ({"budgets": (8, 14)}, (0.5, 0))],
)
def test_openspiel_finds_the_nash_gap_that_a_match_logged(settings, spites, tmp_path):
    game = DollarAuction(stake=10, **settings)
    pair = [
        entrant("elp", spite=spites[0]),
        entrant("exp3", spite=spites[1], arms="thresholds"),
    ]
    log = AuctionMatch(game, pair, rounds=500).advance().log()
    form = NormalForm.of_arms(game, *pair)
    form.write(tmp_path / "game.nfg")

    theirs = pyspiel.convert_to_turn_based(
        pyspiel.load_nfg_game((tmp_path / "game.nfg").read_text())
    )
    mixes = policy.TabularPolicy(theirs)
    for seat in range(2):
        counts = dict(zip(pair[seat].arm_names(game), log.details[f"arms {seat}"], strict=True))
        plays = np.array([counts[name][-1] for name in form.strategies[seat]])
        (state,) = mixes.states_per_player[seat]
        mixes.policy_for_key(state)[: len(plays)] = plays / 500
    assert log.curves["nash_gap"][-1] > 0.01
    assert nash_conv(theirs, mixes) == pytest.approx(log.curves["nash_gap"][-1], rel=1e-9)


def test_nashpy_finds_the_value_of_the_duel(tmp_path):
    duel = outbid.load("malicious-duel")
    form = NormalForm.of_arms(duel.scenario, *duel.entrants)
    form.write(tmp_path / "duel.NPZ")
    saved = np.load(tmp_path / "duel.NPZ")
    expected = malicious_duel(duel.scenario, *(each.arms for each in duel.entrants))
    for game in (form.to_nashpy(), nashpy.Game(saved["A"], saved["B"])):
        ((rows, columns),) = game.support_enumeration()
        assert game[rows, columns] == pytest.approx([expected.value, -expected.value])
        assert rows == pytest.approx(expected.rows)
    assert tuple(saved["rows"]) == form.strategies[0]


def test_a_payoff_table_holds_what_the_strategies_earn():
    # Whoever starts, the one that bids up to 3 wins at 1 or 2, and the other pays 0 or 1.
    low, high = (entrant("fixed", name=f"to {n}", strategy=f"ladder(1,1,{n})") for n in (1, 3))
    game = DollarAuction(stake=10, budget=12)
    results = outbid.Tournament(game, [low, high], rounds=4000, repetitions=1, self_play=True)
    table = NormalForm.of_results(results.run(workers=1))
    read = pyspiel.load_nfg_game(table.to_nfg())
    a, b = map(table.strategies[0].index, ("to 1", "to 3"))
    assert read.row_utilities()[[a, b], [b, a]] == pytest.approx([-0.5, 8.5], abs=0.05)
    assert (read.col_utilities() == read.row_utilities().T).all()


@given(st.text(st.sampled_from('"\\ {}\n\x00aé%'), max_size=8))
@example("}")
def test_no_name_changes_the_game_that_openspiel_reads(name):
    read = pyspiel.load_nfg_game(named(name).to_nfg())
    assert read.row_utilities().tolist() == [[1], [0]]
    assert read.col_utilities().tolist() == [[1e-7], [2.5]]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ('say "é"', r'"say \"%C3%A9\""'),
        (r"a\b", r'"a\b"'),
        ("end\\", '"end%5C"'),
        (r"a\"b\\c", r'"a%5C\"b%5C\c"'),
        ("a  b", '"a %20b"'),
    ],
)
def test_labels_are_quoted_as_gambit_reads_them(name, written):
    head = f'NFG 1 R {written} {{ {written} "b" }} {{ {{ {written} "y" }} {{ "z" }} }}'
    assert named(name).to_nfg(labels=True) == f"{head}\n\n1.0 1e-07 0.0 2.5\n"


@pytest.mark.parametrize(
    ("game", "rows", "message"),
    [
        (Congestion(network="braess"), "elp", "only an auction"),
        (DollarAuction(noise=0.1), "elp", "no noise"),
        (DollarAuction(), "escalator", "bid by bid"),
        (DollarAuction(), lambda view: None, "bid by bid"),
        (DollarAuction(), entrant(named, isolated=True), "is isolated"),
    ],
)
def test_what_is_not_a_matrix_game_is_refused(game, rows, message):
    with pytest.raises(InputError, match=message):
        NormalForm.of_arms(game, rows, "elp")


def test_a_missing_nashpy_gets_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "nashpy", None)
    with pytest.raises(InputError, match=r'nashpy.*pip install "\.\[solvers\]"'):
        named("a").to_nashpy()
