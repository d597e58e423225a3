import os
import sys

import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction
from support.runs import COUNTER, write

# Each opens with 1 if it finds nothing, and with 2 if it does.
SEEKER = """
import gc, sys

def bid(view):
    frames, frame = [], sys._getframe()
    while frame := frame.f_back:
        frames += frame.f_locals.values()
    if "found" not in view.memory:
        gc.unfreeze()
        kinds = {base.__name__ for kind in set(map(type, WHERE)) for base in kind.__mro__}
        view.memory["found"] = bool(kinds & {"Match", "Player", "Plan", "Fixed"})
    return None if view.theirs else 1 + view.memory["found"]
"""
HOARDER = """
import builtins, os, numpy

seen = hasattr(builtins, "kept") or hasattr(numpy, "kept") or "KEPT" in os.environ
builtins.kept = numpy.kept = os.environ["KEPT"] = "yes"

def bid(view):
    return None if view.theirs else 1 + seen
"""
LEARNER = """
class Greedy:
    def __init__(self, seat):
        self.rng, self.totals = seat.rng, [0.0] * seat.arms

    def choose(self):
        noisy = self.totals + self.rng.random(len(self.totals))
        return int(noisy.argmax())

    def learn(self, feedback):
        for arm, reward in {feedback.arm: feedback.reward, **feedback.revealed}.items():
            self.totals[arm] += reward - 0.5
"""
HISTORIAN = """
def bid(view):
    top = sum(past.theirs + past.started for past in view.history[-3:]) % 7 + view.started
    return view.theirs + 1 if view.theirs < top else None

def route(view):
    return int(sum(trip.cost for trip in view.history) + len(view.costs)) % view.routes
"""
NEVER = outbid.entrant("fixed", strategy="never")


def run(entrants, game=None, rounds=5):
    tournament = outbid.Tournament(game or DollarAuction(), entrants, rounds=rounds, repetitions=2)
    results = tournament.run(workers=1)
    assert results.faults.to_numpy().tolist() == []
    return results.payoffs


def test_a_submission_finds_neither_referee_nor_opponent_and_keeps_nothing(tmp_path):
    files = write(
        tmp_path,
        by_gc=SEEKER.replace("WHERE", "gc.get_objects()"),
        by_frames=SEEKER.replace("WHERE", "frames"),
        hoarder=HOARDER,
    )

    def openings(entrants):
        rows = run([*entrants, NEVER]).query("opponent == 'fixed'")
        return (20 - rows.groupby("entrant")["payoff"].min()).to_dict()

    assert openings(outbid.submissions(tmp_path)) == {"by_frames": 1, "by_gc": 1, "hoarder": 1}
    # Without isolation, each of them does find something.
    assert openings(files) == {"by_frames": 2, "by_gc": 2, "hoarder": 2}


@pytest.mark.parametrize("game", [DollarAuction(), Congestion(network="braess", drivers=10)])
def test_isolation_changes_no_result(tmp_path, game):
    files = write(tmp_path, learner=LEARNER, historian=HISTORIAN)
    apart = run([*outbid.submissions(tmp_path), "exp3"], game, rounds=40)
    assert apart.equals(run([*files, "exp3"], game, rounds=40))


def test_a_folder_s_agents_are_told_from_its_other_files(tmp_path):
    write(tmp_path, ada="import shared\n" + COUNTER, shared="", _draft=COUNTER, elp=COUNTER)
    write(tmp_path / "team b", agent=COUNTER, tools="")
    (tmp_path / "notes.txt").write_text("")
    (tmp_path / "._ada.py").write_bytes(b"\0\5")
    entrants = outbid.submissions(tmp_path, frozenset({"elp"}))
    assert [each.name for each in entrants] == ["ada", "elp.py", "team b"]


def test_a_folder_with_no_agents_is_bad_input(tmp_path):
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(outbid.InputError, match=folder.name):
            outbid.submissions(folder)


def test_submissions_play_where_there_is_no_fork(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(
        "import multiprocessing, os, signal\n"
        "multiprocessing.get_all_start_methods = lambda: ['spawn']\n"
        "del os.fork, os.sched_getaffinity, signal.SIGUSR1\n"
    )
    paths = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "ann.py").write_text(
        "import os\nassert not hasattr(os, 'fork')\ndef bid(view): return view.budget"
    )
    entrants = [*outbid.submissions(tmp_path / "class"), outbid.entrant("fixed", strategy="never")]
    game = outbid.scenarios.DollarAuction()
    results = outbid.Tournament(game, entrants, rounds=5, repetitions=1).run(workers=1)
    assert results.payoffs["payoff"].tolist() == [-30, 0]


def test_a_student_s_folder_is_searched_and_what_is_not_entered_is_named(
    tmp_path, caplog, monkeypatch
):
    agent = "import __main__\ndef bid(view): return None"
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", None)  # As in a script.
    files = {"ann/ann.py": agent, "bo/zip/mine.py": agent, "cy/a.py": agent, "cy/b.py": agent}
    for name, text in (files | {"di.ipynb": "{}", "ann/notes.py": "x = 1"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [each.name for each in outbid.submissions(tmp_path)] == ["ann", "bo"]
    assert caplog.messages == ["Not entered, since no agent could be read there: cy, di.ipynb"]
    (tmp_path / "_t.toml").write_text('submissions = "."\n[auction]')
    assert [each.name for each in outbid.load(tmp_path / "_t.toml").entrants] == ["ann", "bo"]


def test_an_isolated_compiled_agent_knows_what_it_won_paid_and_has_left(tmp_path):
    source = "import outbid.agents\nclass Mine(outbid.agents.{}): pass"
    for parent in ("PacedELP", "Escalator"):
        (tmp_path / f"{parent}.py").write_text(source.format(parent))

    def payoffs(isolated):
        entrants = [outbid.entrant(file, isolated=isolated) for file in tmp_path.glob("*.py")]
        game = outbid.scenarios.DollarAuction(purse=400)
        tournament = outbid.Tournament(game, entrants, rounds=100, repetitions=2)
        return tournament.run(workers=1).payoffs["payoff"].tolist()

    apart = payoffs(isolated=True)
    assert len(apart) == 4
    assert apart == payoffs(isolated=False)
