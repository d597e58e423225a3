import os
from pathlib import Path

import pytest

from outbid.tournament.scheduler import Scheduler

ELP = '[[entrants]]\nagent = "elp"\n'
GOOD = f'[auction]\nstake = 20\n[[entrants]]\nagent = "oneill"\n{ELP}'


@pytest.fixture
def refusal(command, monkeypatch):
    """Runs `outbid run`, checks that it refuses before any play, and gives its one message."""
    monkeypatch.setattr(Scheduler, "complete", lambda *_: pytest.fail("play began"))

    def run(*arguments):
        done = command("run", *arguments)
        assert (done.status, done.out) == (2, "")
        (message,) = done.err.splitlines()
        return message

    return run


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD.replace("20", "1"), ["[auction]", "stake", "2"]),
        (GOOD.replace("20", "2.5"), ["stake", "2.5"]),
        (GOOD.replace("20", "true"), ["stake", "true"]),
        (GOOD.replace("stake = 20", "budget = 9999"), ["budget", "5000"]),
        (GOOD.replace("stake", "steak"), ["steak", "stake"]),
        (GOOD.replace("auction", "aution"), ["aution", "auction"]),
        (GOOD.replace("20", "20\nrounds = 5"), ["[auction]", "rounds", "top of the file"]),
        ("round = 5\nsead = 1\nrepetition = 2\n" + GOOD, ["'round'", "rounds"]),
        ("rounds = 0\n" + GOOD, ["rounds", "0"]),
        ("rounds = 10,000\n" + GOOD, ["line 1"]),
        ("move_timeout = nan\n" + GOOD, ["move_timeout"]),
        (GOOD + ELP, ["2 entrants", "'elp'"]),
        (GOOD + "tunning = 'paper'", ["entrant 2", "tunning", "tuning"]),
        (GOOD + "tuning = 'fast'", ["entrant 2", "adaptive", "fast"]),
        (GOOD + "spite = 2", ["entrant 2", "spite"]),
        (GOOD + "name = ''", ["entrant 2", "name"]),
        (GOOD + "arms = []", ["'elp'", "arm"]),
        (GOOD + "arms = ['ladder(1,2)']", ["'elp'", "ladder(opening,raise,limit)"]),
        (GOOD + "seed = 5", ["entrant 2", "top of the file"]),
        (GOOD + "[[entrants]]", ["entrant 3", "agent"]),
        (GOOD.replace("oneill", "oneil"), ["entrant 1", "oneill"]),
        (GOOD.replace("oneill", "fixed"), ["entrant 1", "strategy"]),
        (GOOD.replace("oneill", "absent.py"), ["entrant 1", "absent.py"]),
        (GOOD.replace("oneill", "absent.module:Agent"), ["entrant 1", "isn't installed"]),
        ("[auction]\n[entrants]\nagent = 'elp'", ["[[entrants]]"]),
        ("[auction]\n" + ELP, ["1 entrant"]),
        ("", ["[auction]"]),
    ],
)
def test_a_bad_file_gets_one_message_with_the_place_and_the_cause(refusal, text, words):
    Path("bad.toml").write_text(text)
    message = refusal("bad.toml")
    assert all(word in message for word in ["bad.toml", *words]), message
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bandit", "bandits"),
        ("absent.toml", "absent.toml"),
        ("wide.toml", "UTF-8"),
        ("mine.py", "--agent"),
        (".", "this is a folder"),
        ("--rounds 0", "rounds"),
        ("--repetitions -1", "repetitions"),
        ("--workers 0", "workers"),
        ("--agent absent.py", "absent.py"),
        ("--agent elp", "'elp'"),
        ("--out mine.py", "it is a file"),
        ("--out mine.py/out", "output folder"),
    ],
)
def test_a_bad_argument_gets_one_message(refusal, arguments, cause):
    Path("mine.py").write_text("def bid(view): ...")
    Path("wide.toml").write_text(GOOD, "utf-16")
    assert cause in refusal(*arguments.split())


def test_a_read_only_output_folder_gets_one_message(refusal):
    Path("out").mkdir(0o555)
    if os.access("out", os.W_OK):
        pytest.skip("this user can write anywhere")
    assert "output folder out" in refusal("--out", "out")
