import dataclasses
import os
import signal
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import outbid
from outbid.agents import faults
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament.auction_match import AuctionMatch
from outbid.tournament.workers import traces
from support.runs import COUNTER, GAMBLER, processes, start, wait_until, write


def doing(action):
    """An agent that does something in its third auction, on line 4."""
    imports = "import ctypes, os, sys, time\n"
    return f"{imports}def bid(view):\n    if view.round == 2:\n        {action}\n"


# Each has its source, its kind of fault, and a part of its message.
FAULTY = {
    "asleep": ("import time\ntime.sleep(999)", "timeout", "line 2: it took more than 10 s to get"),
    "syntax": ("def bid(view)\n", "import", "syntax.py, line 1: SyntaxError"),
    "needy": ("import no_such_thing", "import", "needy.py, line 1: ModuleNotFoundError"),
    "empty": ("", "import", "must define a function bid(view)"),
    "raises": (doing("1 / 0"), "exception", "raises.py, line 4: ZeroDivisionError"),
    "garbles": (doing(r"raise OSError('\ud800\x1b[2J')"), "exception", "line 4: OSError"),
    "interrupts": (doing("raise KeyboardInterrupt"), "exception", "line 4: KeyboardInterrupt"),
    "writes": (doing("view.stake = 99"), "exception", "line 4: AttributeError"),
    "overbids": (doing("return 51"), "illegal", "in round 3"),
    "stuck": (doing("ctypes.PyDLL(None).sleep(999); sum(range(10**18))"), "timeout", "line 4: it"),
    "quits": (doing("sys.exit(3)"), "exit", "quits.py, line 4"),
    "vanishes": (doing("os._exit(7)"), "exit", "status 7"),
    "segfaults": (doing("ctypes.string_at(0)"), "crash", "segfaults.py, line 4: it crashed"),
    "reads": (doing("input('bid? ')"), "input", "reads.py, line 4"),
    "swells": (doing("hoard = b'x' * 600_000_000; time.sleep(999)"), "memory", "than 500 MB"),
}
SOUND = {
    "b_counter": COUNTER,
    "b_gambler": GAMBLER,
    "chatty": doing("print('NOISE'); os.write(1, b'NOISE'); os.write(2, b'NOISE')"),
}
FILE = """
seed = 1
rounds = 20
repetitions = 2
move_timeout = 2
memory_limit = 500
[auction]
[[entrants]]
agent = "elp"
"""
WAYS = [(way, workers) for way in ("--agent", "--submissions") for workers in (1, 2)]


def run(entrants, game=None, workers=1, **options):
    options = {"rounds": 20, "repetitions": 2} | options
    return outbid.Tournament(game or DollarAuction(), entrants, **options).run(workers=workers)


def blamed(results):
    return dict(zip(results.faults["entrant"], results.faults["kind"], strict=True))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Every fault in one tournament, played in each way. They all run at once, and mostly wait."""
    started = {}
    for way, workers in WAYS:
        folder = tmp_path_factory.mktemp("faults")
        (folder / "class.toml").write_text(FILE)
        files = write(folder / "agents", **SOUND, **{k: each[0] for k, each in FAULTY.items()})
        entries = [f"{way}={each}" for each in (files if way == "--agent" else ["agents"])]
        command = ("run", "class.toml", "--out=out", f"--workers={workers}", *entries)
        started[way, workers] = folder, start(folder, *command)
    return {
        key: (folder, "".join(process.communicate()), process.returncode)
        for key, (folder, process) in started.items()
    }


def test_each_fault_disqualifies_its_own_agent_and_changes_no_other_result(runs, tmp_path):
    sound = {"--agent": write(tmp_path, **SOUND), "--submissions": outbid.submissions(tmp_path)}
    for way, entrants in sound.items():
        outbid.Leaderboard(run(["elp", *entrants], seed=1)).write(tmp_path)
        for workers in (1, 2):
            folder, shown, status = runs[way, workers]
            assert status == 0, shown
            faults = pd.read_csv(folder / "out/faults.csv", index_col="entrant")
            assert faults["kind"].to_dict() == {name: each[1] for name, each in FAULTY.items()}
            for name, (_, _, message) in FAULTY.items():
                assert message in faults.loc[name, "message"]
            for file in ("payoffs.csv", "convergence.csv"):
                assert (folder / "out" / file).read_text() == (tmp_path / file).read_text()
            assert "ZeroDivisionError" in shown
            assert "NOISE" not in shown
            assert "\x1b[2J" not in shown
            wait_until(lambda folder=folder: not processes(folder))


def allergic(opening, to):
    def bid(view):
        assert view.theirs != to
        return opening if view.theirs == 0 else None

    return bid


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_against_an_entrant_that_is_already_out_is_ignored(workers):
    # a and b fail only against each other. c fails against anyone, and d only against c.
    agents = {"a": allergic(1, 2), "b": allergic(2, 1), "d": allergic(4, 3)}
    agents["c"] = lambda view: 3 if view.round < 15 and view.theirs < 3 else None
    agents["c"] = lambda view, bid=agents["c"]: bid(view) if view.round < 15 else 1 / 0
    entrants = {name: outbid.entrant(agent, name=name) for name, agent in agents.items()}
    results = run(entrants.values(), workers=workers, repetitions=8)
    assert set(blamed(results)) in ({"a", "c"}, {"b", "c"})
    # The one to go is the one that fails first in their first match.
    with pytest.raises(outbid.agents.FaultError) as first:
        AuctionMatch(DollarAuction(), [entrants["a"], entrants["b"]], 20).advance()
    assert first.value.fault.entrant in blamed(results)
    assert results.matches == 8


def test_line_ups_of_three_are_drawn_again_without_the_faulty():
    def route(view):
        return view.routes if view.round == 3 else 0

    game = Congestion(network="braess", drivers=12, seats=3)
    sound = [outbid.entrant("random", name=f"r{index}") for index in range(12)]
    results = run([*sound, route], game, rounds=5, repetitions=1)
    without = run(sound, game, rounds=5, repetitions=1)
    assert blamed(results) == {"route": "illegal"}
    assert len(without.line_ups) < 220  # It is a sample of all the triples.
    assert_frame_equal(results.payoffs, without.payoffs, check_exact=True)


def test_an_illegal_move_can_count_as_a_pass():
    def bid(view):
        return ["ten", 2.5, -1, 10**30, 1][view.round]

    entrants = [outbid.entrant(bid, name=name, isolated=name == "far") for name in ("near", "far")]
    results = run([*entrants, outbid.entrant("fixed", strategy="never")], **LENIENT)
    assert blamed(results) == {}
    assert results.payoffs.query("opponent == 'fixed'")["payoff"].tolist() == [19 / 5] * 2


LENIENT = {"rounds": 5, "repetitions": 1, "illegal_moves": "pass"}


def test_an_agent_that_breaks_our_code_in_a_shared_process_does_not_end_the_run(tmp_path):
    source = "import numpy as np\ndef bid(view):\n    np.zeros = np.array = np.empty = None\n"
    results = run([*write(tmp_path, vandal=source), "elp", "oneill"], repetitions=1)
    kept = results.payoffs.query("lineup == 'elp vs oneill'").reset_index(drop=True)
    assert_frame_equal(kept, run(["elp", "oneill"], repetitions=1).payoffs, check_like=True)


def test_a_worker_that_is_killed_from_outside_costs_no_one_a_place(tmp_path):
    def bid(view):
        if not (tmp_path / "once").exists():
            (tmp_path / "once").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    results = run([bid, "oneill"])
    assert (blamed(results), results.matches) == ({}, 2)


def test_a_fault_in_the_referee_is_blamed_on_no_entrant():
    class Broken(AuctionMatch):
        def log(self):
            raise EOFError("our own bug")

    tournament = outbid.Tournament(DollarAuction(), [lambda view: None, "oneill"], rounds=5)
    tournament.plan = dataclasses.replace(tournament.plan, model=Broken)
    with pytest.raises(RuntimeError, match=r"(?s)through no entrant.*our own bug"):
        tournament.run(workers=1)


class BrokenInCells(DollarAuction):
    def arm_set(self, *arguments):
        if os.environ.get("USER") == "submission":
            raise LookupError("our own bug")
        return super().arm_set(*arguments)


def test_a_fault_of_ours_in_a_submission_s_process_is_not_blamed_on_it(tmp_path):
    write(tmp_path, counter=COUNTER)
    with pytest.raises(RuntimeError, match=r"(?s)through no entrant.*our own bug"):
        run([*outbid.submissions(tmp_path), "oneill"], BrokenInCells())


def test_a_crash_is_placed_in_a_folder_whose_name_begins_as_outbid_s_own(tmp_path):
    beside = f"{Path(faults.__file__).parents[1]}-class/ada.py"
    stack = f'File "{faults.__file__}", line 1 in inner\nFile "{beside}", line 4 in bid\n'
    (tmp_path / "trace").write_text(stack)
    assert traces.traced_place(tmp_path) == "ada.py, line 4: "
