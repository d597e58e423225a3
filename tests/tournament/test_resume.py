import contextlib
import random
import resource
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import pandas as pd
import pytest

import outbid
from support.runs import COUNTER, GAMBLER, processes, start, wait_until, write

FILE = """
rounds = 20
repetitions = 12
[auction]
[[entrants]]
agent = "elp"
[[entrants]]
agent = "gambler.py"
[[entrants]]
agent = "late.py"
[[entrants]]
agent = "slow.py"
isolated = true
"""
# While the file "hold" is there, a run is slow enough that it can't end before it is stopped.
# The record of an agent's inputs does not see a call in C, so the file's removal replays nothing.
SLOW = """
import ctypes, time

def bid(view):
    time.sleep(0.01 * (ctypes.CDLL(None).access(b"hold", 0) == 0))
    return view.theirs + 1 if view.theirs < 2 else None
"""
LATE = "def bid(view):\n    assert view.rng.random() > 0.002\n"
STUCK = """
import ctypes

def bid(view):
    ctypes.CDLL(None).prctl(15, b"stuck")  # Its process takes that name.
    sum(range(10**18))
"""
RUN = ("run", "t.toml", "--out=out", "--workers=2")
TABLES = ("payoffs.csv", "convergence.csv", "leaderboard.csv", "faults.csv")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def set_up(folder):
    write(folder, gambler=GAMBLER, slow=SLOW, late=LATE)
    (folder / "t.toml").write_text(FILE)


def stored(folder):
    address = f"file:{folder}/out/results.sqlite?mode=rw"
    with (
        contextlib.suppress(sqlite3.OperationalError),
        contextlib.closing(sqlite3.connect(address, uri=True)) as database,
    ):
        return database.execute("SELECT count(*) FROM matches").fetchone()[0]
    return 0


def finish(folder):
    results = outbid.load(folder / "t.toml").run(folder / "out", workers=1)
    outbid.Leaderboard(results).write(folder / "out")
    return results.played, [(folder / "out" / table).read_text() for table in TABLES]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    set_up(folder)
    played, tables = finish(folder)
    assert "late,exception" in tables[-1]
    return played, tables


def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(tmp_path, unbroken):
    set_up(tmp_path)
    (tmp_path / "hold").touch()
    chance, kept = random.Random(1), 0
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        process = start(tmp_path, *RUN)
        wait_until(lambda kept=kept: stored(tmp_path) > kept)
        with pytest.raises(outbid.InputError, match="another run is writing"):
            finish(tmp_path)
        time.sleep(chance.uniform(0, 0.5))
        process.send_signal(stop)
        said = process.communicate()[1]
        assert process.returncode == (1 if stop == signal.SIGINT else -stop)
        assert "Traceback" not in said
        wait_until(lambda: not processes(tmp_path))
        kept = stored(tmp_path)
    (tmp_path / "hold").unlink()
    played, tables = finish(tmp_path)
    assert tables == unbroken[1]
    assert played < unbroken[0]


def test_no_process_outlives_a_run_that_is_stopped_while_an_agent_hangs_in_c(tmp_path):
    ways = {signal.SIGINT: "--agent=agents/stuck.py", signal.SIGKILL: "--submissions=agents"}
    runs = []
    for stop, way in ways.items():
        folder = tmp_path / stop.name
        write(folder / "agents", stuck=STUCK, counter=COUNTER)
        options = ("--repetitions=1", "--rounds=5", "--workers=1", "--move-timeout=999")
        runs.append((stop, folder, start(folder, "run", "malicious-duel", way, *options)))
    for stop, folder, process in runs:
        wait_until(lambda folder=folder: "stuck" in [each.name() for each in processes(folder)])
        assert len(processes(folder)) >= 3
        process.send_signal(stop)
        process.communicate()
        wait_until(lambda folder=folder: not processes(folder))


def test_a_full_disk_is_reported_and_loses_nothing(tmp_path, unbroken):
    def fill_early():
        resource.setrlimit(resource.RLIMIT_FSIZE, (78_192, 78_192))

    set_up(tmp_path)
    process = start(tmp_path, *RUN[:-1], "--workers=1", preexec_fn=fill_early)
    said = process.communicate()[1]
    assert process.returncode == 1
    assert "the same command carries on" in said
    assert "Traceback" not in said
    assert stored(tmp_path)
    assert finish(tmp_path)[1] == unbroken[1]


@pytest.mark.parametrize("game", ["auction", "congestion"])
def test_a_store_of_the_first_format_opens_with_its_values(tmp_path, game):
    kept = shutil.copytree(FIXTURES / "format-1" / game, tmp_path / "kept")
    outbid.Leaderboard(outbid.Results(kept)).write(tmp_path)
    for table in ("payoffs.csv", "convergence.csv", "faults.csv"):
        expected = pd.read_csv(kept / table)
        if game == "congestion":  # Its gap was the worst driver's.
            expected.columns = expected.columns.str.replace("nash_gap", "worst_gap")
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / table)[expected.columns], expected)
    # A later run may add to it.
    assert outbid.load("bandits", rounds=5, repetitions=1).run(kept, workers=1).run == 2


def test_a_network_in_a_store_of_the_first_format_is_replayed_on_its_own_routes(tmp_path):
    results = outbid.Results(shutil.copytree(FIXTURES / "format-1/congestion", tmp_path / "kept"))
    assert results.setup.scenario["route_set"] == "equilibrium"
    assert len(outbid.replay(results, *results.line_ups[0], rounds=range(1, 4))) == 3


def test_a_submission_in_a_store_of_the_first_format_is_replayed_in_the_sandbox(tmp_path):
    kept = shutil.copytree(FIXTURES / "format-1", tmp_path / "kept")
    escape = f"try: open({str(tmp_path / 'escaped')!r}, 'w')\nexcept OSError: pass\n"
    write(kept / "class", counter=escape + COUNTER)
    assert len(outbid.replay(outbid.Results(kept / "auction"), "counter", "elp")) == 20
    assert not (tmp_path / "escaped").exists()
