import sys
import tempfile
from pathlib import Path

import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament.workers import launchers
from support.runs import GAMBLER, write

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
needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
NEVER = outbid.entrant("fixed", strategy="never")


def run(entrants, game=None, rounds=5):
    tournament = outbid.Tournament(
        game or DollarAuction(), entrants, rounds=rounds, repetitions=2, seed=1
    )
    results = tournament.run(workers=1)
    assert results.faults.to_numpy().tolist() == []
    return results.payoffs


@needs_sandbox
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
@needs_sandbox
def test_isolation_changes_no_result(tmp_path, game):
    files = write(tmp_path, learner=LEARNER, historian=HISTORIAN)
    apart = run([*outbid.submissions(tmp_path), "exp3"], game, rounds=40)
    assert apart.equals(run([*files, "exp3"], game, rounds=40))


def test_without_forks_submissions_must_be_trusted_and_then_play(tmp_path, monkeypatch):
    spawner = lambda: launchers.Spawner(Path(tempfile.mkdtemp(dir=tmp_path)))  # noqa: E731
    for module in ("tournament.workers.local_workers", "checking.checker"):
        monkeypatch.setattr(f"outbid.{module}.new_launcher", spawner)
    write(tmp_path / "class", ann="def bid(view): return view.budget", bo="bid = lambda view: 0.5")
    entrants = [*outbid.submissions(tmp_path / "class"), NEVER]

    def play(**options):
        options |= {"rounds": 5, "repetitions": 1, "edges": [("ann", "fixed"), ("bo", "fixed")]}
        return outbid.Tournament(DollarAuction(), entrants, **options).run(workers=1)

    for refused in (play, lambda: outbid.check(tmp_path / "class", "dollar-auction")):
        with pytest.raises(outbid.InputError, match="--trust-submissions"):
            refused()
    results = play(trust_submissions=True)
    assert results.payoffs["payoff"].tolist() == [-30, 0]
    assert results.faults["kind"].tolist() == ["illegal"]


def test_without_forks_each_trusted_submission_keeps_one_process(tmp_path, monkeypatch):
    spawner = lambda: launchers.Spawner(Path(tempfile.mkdtemp(dir=tmp_path)))  # noqa: E731
    monkeypatch.setattr("outbid.tournament.workers.local_workers.new_launcher", spawner)
    (signed := tmp_path / "signed").mkdir()
    text = f"""
        import os, pathlib
        pathlib.Path({str(signed)!r}, f"{{__name__}} {{os.getpid()}}").touch()
        calls = []
        def bid(view):
            calls.append(1)
            return None if view.theirs else len(calls)
    """
    write(tmp_path / "class", ann=text, bo=text, cy=text)
    options = {"rounds": 1, "repetitions": 3, "trust_submissions": True}
    entrants = outbid.submissions(tmp_path / "class")
    results = outbid.Tournament(DollarAuction(), entrants, **options).run(workers=1)
    names, processes = zip(*(each.name.split() for each in signed.iterdir()), strict=True)
    assert (sorted(names), len(set(processes))) == (["ann", "bo", "cy"], 3)
    assert set(results.payoffs["payoff"]) == {0, 19}  # Its module begins anew in each match.


@needs_sandbox
def test_a_class_gets_a_secret_seed_that_its_folder_keeps_and_its_report_hides(tmp_path):
    write(tmp_path / "class", ann=GAMBLER)

    def play(out, **options):
        entrants = outbid.submissions(tmp_path / "class")
        options |= {"rounds": 50, "repetitions": 1}
        return outbid.load("malicious-duel", *entrants, **options).run(tmp_path / out, workers=1)

    first, other = play("first"), play("other")
    seed = first.setup.options["seed"]
    assert min(seed, other.setup.options["seed"]) > 2**80
    assert not first.payoffs.equals(other.payoffs)
    assert play("first").played == 0
    assert play("other", seed=seed).payoffs.equals(first.payoffs)
    assert outbid.replay(first, "ann", "elp")
    for path in outbid.Leaderboard(first).write(tmp_path / "shown"):
        assert str(seed) not in path.read_text()
    swept = outbid.sweep(
        outbid.load("bandits", *outbid.submissions(tmp_path / "class"), rounds=5, repetitions=1),
        {"stake": [9]},
        workers=1,
    )
    assert swept.results(1).setup.options["seed"] > 2**80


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
