from pathlib import Path

import numpy as np
import pyspiel
import pytest

SHORT = ("--rounds", 20, "--repetitions", 1, "--workers", 1, "--out", "run")


def test_between_chooses_who_has_the_rows(command):
    assert command("export", "malicious-duel", "a/duel.nfg").status == 0
    shown = command("export", "malicious-duel", "b.npz", "--between", "malicious", "elp").out
    assert "malicious: ladder(1,3,5), ladder(2,1,5), ladder(3,2,5)" in shown
    read = pyspiel.load_nfg_game(Path("a/duel.nfg").read_text())
    assert (read.row_utilities() == np.load("b.npz")["B"].T).all()


def test_a_run_needs_self_play_and_counts_spite_if_asked(command):
    command("run", "malicious-duel", *SHORT)
    refused = command("export", "run", "table.npz")
    assert (refused.status, "--self-play" in refused.err) == (2, True)
    command("run", "malicious-duel", "--self-play", *SHORT)
    command("export", "run", "payoff.npz")
    command("export", "run", "utility.npz", "--utility")
    payoff, utility = np.load("payoff.npz"), np.load("utility.npz")
    elp, malicious = map(payoff["rows"].tolist().index, ("elp", "malicious"))
    assert utility["A"][malicious, elp] == pytest.approx(-payoff["A"][elp, malicious])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("malicious-duel game.txt", ".nfg or .npz"),
        ("dollar-auction game.nfg", "give --between and two of"),
        ("dollar-auction game.nfg --between elp onell", "did you mean 'oneill'"),
        ("braess game.nfg", "only an auction"),
        ("malicious-duel game.nfg --without elp", "need a run's folder"),
        (". game.nfg --between a b", "is a folder"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(command, arguments, message):
    result = command("export", *arguments.split())
    assert (result.status, list(Path().iterdir())) == (2, [])
    assert message in result.err
