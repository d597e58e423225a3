from pathlib import Path

import pytest

from outbid import InputError, Results
from outbid.cli.assignments import values

BRIEF = ("--rounds", 20, "--repetitions", 2, "--workers", 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0:0.3:.1", [0.0, 0.1, 0.2, 0.3]),
        ("5:1:-2, 1_000,1e3", [5, 3, 1, 1000, 1000.0]),
        ("True,paper,'7'", [True, "paper", "7"]),
        ("ladder(1,1,9),never", ["ladder(1,1,9)", "never"]),
        ("[20,30],[9, 9]", [[20, 30], [9, 9]]),
    ],
)
def test_values_are_read_as_people_type_them(text, expected):
    assert repr(values("x", text)) == repr(expected)


@pytest.mark.parametrize(
    "text", ["0:1", "0..1", "0:1:0", "1:0:1", "0:1:1e-9", "1,,2", "[1,2", "'a"]
)
def test_unclear_values_get_a_message(text):
    with pytest.raises(InputError):
        values("x", text)


def test_a_sweeps_run_can_evolve(command):
    swept = command("sweep", "dollar-auction", "elp.spite=0:1:1", "--out", "out", *BRIEF)
    assert (swept.status, "Played 28 new" in swept.err) == (0, True)
    evolved = command("evolve", "out", "--run", 1, "--without", "oneill", "--start", "elp=2")
    assert evolved.status == 0
    assert "Fixation" in evolved.out
    assert "oneill" not in evolved.out
    written = {each.name for each in Path("out").rglob("*.*")}
    assert written >= {"sweep.csv", "sweep.svg", "shares.csv", "replicator.svg", "notes.txt"}


def test_a_sweep_takes_submissions_self_play_and_a_move_timeout(command):
    Path("class").mkdir()
    Path("class/elp.py").write_text("def bid(view): return None")
    options = ("--submissions", "class", "--self-play", "--move-timeout", 7, "--out", "out")
    assert command("sweep", "malicious-duel", "seed=1,2", *options, *BRIEF).status == 0
    results = Results("out")
    assert ("elp.py", "elp.py") in results.line_ups
    assert results.setup.entrants["elp.py"]["isolated"]
    assert results.setup.options["move_timeout"] == 7


def test_a_fingerprint_takes_the_agents_settings(command):
    done = command("fingerprint", "fixed", "--set", "strategy=never", "--size", 2, *BRIEF)
    rows = Path("results/fixed-fingerprint/fingerprint.csv").read_text().splitlines()
    assert done.status == 0
    assert rows[:2] == ["opening,limit,payoff,low,high,probe_payoff", "1,1,0,0,0,19"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("sweep", "grid", "noise"), "NAME=VALUE"),
        (("sweep", "grid", "seed=1,2", "--seed", 3), "leave out --seed"),
        (("sweep", "grid", "Self-play=true,false", "--self-play"), "leave out --self-play"),
        (("evolve", "nowhere"), "no results"),
        (("fingerprint", "epl"), "did you mean"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(command, words, message):
    done = command(*words)
    assert (done.status, message in done.err) == (2, True)
    assert not list(Path().iterdir())
