import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("preset", "line_up", "words"),
    [
        ("three-bidders", ["elp", "oneill", "malicious"], "Profits: elp"),
        ("all-pay", ["elp", "oneill", "escalator"], "Profits: elp"),
        ("purse", ["elp", "paced-elp"], "Left in the purse: elp 4,"),
        ("unequal-budgets", ["elp", "oneill"], "Budgets: elp 30, oneill 50"),
        ("grid-links", ["elp", "exp3"], "on the shortest"),
    ],
)
def test_a_variants_preset_runs_and_replays(command, preset, line_up, words):
    ran = command("run", preset, "--rounds", 20, "--repetitions", 2, "--workers", 1, "--out", "out")
    assert ran.status == 0
    assert Path("out/report.html").exists()
    assert words in command("replay", "out", *line_up, "--repetition", 1).out


@pytest.mark.parametrize("preset", ["three-bidders", "all-pay", "purse"])
def test_the_solver_says_that_it_solves_the_plain_auction(command, preset):
    title, _, note, *_ = command("solve", preset).out.splitlines()
    assert title == "Dollar auction, stake 20, budget 50"
    assert "plain auction of two bidders" in note
    plain = json.loads(command("solve", "dollar-auction", "--json").out)
    assert "note" not in plain
    assert json.loads(command("solve", preset, "--json").out) == plain | {"note": note}


def test_the_solver_refuses_unequal_budgets(command):
    result = command("solve", "unequal-budgets")
    assert (result.status, result.out) == (2, "")
    assert "one `budget` for all" in result.err


def test_a_solved_networks_title_leaves_out_feedback(command):
    assert command("solve", "grid-links").out.splitlines()[0] == "Congestion on grid"
