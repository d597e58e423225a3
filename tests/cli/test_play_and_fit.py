import io
import sys
from pathlib import Path

import pytest

HEADER = "round,stake,budget,wins_before,mine,theirs,bid"


@pytest.fixture
def play(command, monkeypatch):
    Path("one.py").write_text("def bid(view):\n    return None if view.theirs else 1\n")

    def run(typed, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return command("play", "--seed", 3, *arguments)

    return run


def test_mistyped_and_illegal_bids_are_asked_again(play):
    result = play("ten\n\n51\n0\n2.5\n-3\n 10 \n", "one.py", "--rounds", 1)
    assert result.out.count("pass or quit") == 7
    assert "After 1 of 1 rounds: you +10" in result.out
    assert "O'Neill would have made +8" in result.out
    assert result.out.splitlines()[-3].split()[-2:] == ["10", "12"]
    assert len(Path("bids-1.csv").read_text().splitlines()) == 2


def test_who_bids_as_oneill_does_earns_what_oneill_would_have(play, monkeypatch):
    def answer(prompt):
        return "12" if "Bid 1 to" in prompt else "pass"

    monkeypatch.setattr("builtins.input", answer)
    out = play("", "oneill", "--rounds", 20).out
    total = 8 * Path("bids-1.csv").read_text().count(",0,0,12\n")
    assert 0 < total < 160
    assert f"you +{total}, oneill +{160 - total}" in out
    assert f"O'Neill would have made +{total}, and oneill +{160 - total}" in out
    assert "agrees with 20 of your 20" in out


@pytest.mark.parametrize("ending", ["quit\n", ""])
def test_stopping_early_keeps_the_totals_and_a_log_that_fits(play, command, ending):
    result = play("5\n5\n" + ending, "one.py")
    assert result.status == 0
    assert "After 2 of 10 rounds: you +30" in result.out
    assert "Decisions: 2. Bids: 2. Jump bids: 2." in command("fit", "bids-1.csv").out


def test_each_decision_is_on_disk_before_the_next_and_survives_ctrl_c(play, monkeypatch):
    seen = []

    def answer(prompt):
        seen.append(Path("bids-1.csv").read_text().splitlines())
        if len(seen) == 3:
            raise KeyboardInterrupt
        return "5"

    monkeypatch.setattr("builtins.input", answer)
    assert play("", "one.py").status == 0
    assert [len(lines) for lines in seen] == [0, 2, 3]
    assert seen[2][0] == HEADER
    assert seen[2][2].startswith("2,20,50,1,")


def test_a_log_is_never_overwritten(play):
    Path("bids-1.csv").write_text("earlier")
    assert "bids-2.csv" in play("5\n", "one.py").out
    refused = play("5\n", "one.py", "--log", "bids-1.csv")
    assert (refused.status, refused.out) == (2, "")
    assert Path("bids-1.csv").read_text() == "earlier"


def test_no_decision_leaves_no_log(play):
    assert play("q\n").status == 0
    assert not Path("bids-1.csv").exists()


def test_a_failing_agent_is_named_and_the_log_is_kept(play):
    Path("bad.py").write_text("def bid(view):\n    return 1 // 0 if view.theirs else None\n")
    result = play("5\n", "bad.py")
    assert result.status == 2
    assert "bad.py, line 2: ZeroDivisionError" in result.err
    assert Path("bids-1.csv").read_text().endswith(",5\n")
