import subprocess
import sys

import pytest

import outbid
from outbid.scenarios import DollarAuction
from support.runs import GAMBLER, write

pytestmark = pytest.mark.usefixtures("shared_server")

OPENER = "def bid(view, opening=OPENING):\n    return None if view.theirs else opening\n"
COMPILED = """
from outbid.agents import MetaStrategy
from outbid.scenarios.compiled import Record, inline

class Turns(Record):
    arm: int

    @inline
    def choose(self, learner):
        self.arm = 1 - self.arm
        return self.arm

class Alternator(MetaStrategy):
    name: str = "alternator"
    first: int = 0

    def arm_choice(self, game):
        return ("oneill", "allin")

    def learners(self, seat):
        return Turns(arm=1 - self.first)
"""
PLAY = """
import outbid

entrants = [Alternator(first=1), outbid.entrant("fixed", strategy="never")]
game = outbid.scenarios.DollarAuction()
results = outbid.Tournament(game, entrants, rounds=3, repetitions=2).run(workers=1)
print(results.faults.to_numpy().tolist(), (3 * results.payoffs["payoff"]).round().tolist())
"""
CACHING = """
import functools, random, numpy
from random import randint
from numpy.random import rand

@functools.cache
def triangle(n):
    return n and n + triangle(n - 1)

def imported(view):
    return triangle(randint(1, 5)) + (rand() < 0.5)

def qualified(view):
    return triangle(random.randint(1, 5)) + (numpy.random.rand() < 0.5)
"""
NEVER = outbid.entrant("fixed", strategy="never")


def against_never(entrants, rounds=3):
    tournament = outbid.Tournament(
        DollarAuction(), [*entrants, NEVER], rounds=rounds, repetitions=1
    )
    results = tournament.run(workers=1)
    assert results.faults.to_numpy().tolist() == []
    rows = results.payoffs.query("opponent == 'fixed'")
    return dict(zip(rows["entrant"], rows["payoff"], strict=True))


def test_agents_come_from_files_packages_and_entry_points(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    write(
        site / "bidders",
        __init__="",
        one=f"from .numbers import *\n{OPENER}",
        numbers="OPENING = 1",
    )
    (site / "bidders-1.dist-info").mkdir()
    (site / "bidders-1.dist-info/METADATA").write_text("Name: bidders\nVersion: 1\n")
    points = "[outbid.agents]\nadvertised = bidders.one:bid\n"
    (site / "bidders-1.dist-info/entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(site)
    # Two agents have different helpers of one name, and one imports its own only in play.
    write(tmp_path / "a", early=f"from helper import OPENING\n{OPENER}", helper="OPENING = 2")
    late = "def bid(view):\n    import helper\n    return None if view.theirs else helper.OPENING"
    write(tmp_path / "b", late=late, helper="OPENING = 3")
    write(tmp_path / "c", nested=f"from tools.deep import OPENING\n{OPENER}", random="1 / 0")
    write(tmp_path / "c/tools", deep="import random\nOPENING = 4")
    tables = ["bidders.one:bid", "advertised", "a/early.py", "b/late.py", "c/nested.py"]
    text = "".join(f'[[entrants]]\nagent = "{each}"\n' for each in tables)
    text += '[[entrants]]\nagent = "a/early.py:bid"\nname = "set"\nopening = 5\n'
    (tmp_path / "t.toml").write_text(f"[auction]\n{text}")
    entrants = outbid.load(tmp_path / "t.toml").entrants
    apart = [outbid.entrant(each, name=f"{each.name}!", isolated=True) for each in entrants]
    expected = {"one": 19, "advertised": 19, "early": 18, "late": 17, "nested": 16, "set": 15}
    assert against_never([*entrants, *apart]) == expected | {
        f"{k}!": v for k, v in expected.items()
    }


def test_a_compiled_meta_strategy_plays_from_a_file(tmp_path):
    (file,) = write(tmp_path, alternator=COMPILED)
    entrants = [file, outbid.entrant(file, name="apart", first=1, isolated=True)]
    # Against no bids, O'Neill's opening gains 8, and bidding the whole budget loses 30.
    assert against_never(entrants) == {"alternator": (8 - 30 + 8) / 3, "apart": (-30 + 8 - 30) / 3}


def test_settings_reach_a_meta_strategy_that_is_already_built(tmp_path):
    (file,) = write(tmp_path, alternator=f"{COMPILED}\nbuilt = Alternator()")
    changed = outbid.entrant(f"{file}:built", first=1, spite=0.5)
    with outbid.tournament.AuctionMatch(DollarAuction(), [changed, NEVER], 1) as match:
        assert match.players[0].meta_strategy.spite == 0.5
        assert match.advance().payoffs()[0] == -30


def test_a_compiled_meta_strategy_plays_from_a_script(tmp_path):
    (script,) = write(tmp_path, script=COMPILED + PLAY)
    shown = subprocess.check_output([sys.executable, script], text=True)
    assert shown == "[] [-52.0, -52.0, 0.0, 0.0]\n"


def test_a_script_s_caches_and_imported_generators_reach_the_worker(monkeypatch):
    script = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    exec(CACHING, vars(script))
    assert (
        against_never([script.imported], 50)["imported"]
        == against_never([outbid.entrant(script.qualified, name="imported")], 50)["imported"]
    )


def test_global_generators_are_seeded_for_each_match_and_disturb_no_built_in(tmp_path):
    def payoffs(source):
        entrants = [*write(tmp_path, mine=source), "exp3"]
        tournament = outbid.Tournament(DollarAuction(), entrants, rounds=99, repetitions=3)
        return tournament.run(workers=1).payoffs.query("entrant == 'exp3'")["payoff"].tolist()

    gambler = GAMBLER.replace("view.rng.random()", "0.5")
    assert payoffs(gambler) == payoffs(gambler)
    reseeder = "import random, numpy\ndef bid(view):\n    random.seed(0)\n    numpy.random.seed(0)"
    assert payoffs(reseeder) == payoffs("def bid(view):\n    pass")


def test_an_isolated_entrant_is_not_run_in_the_caller_s_process(tmp_path):
    (tmp_path / "ann.py").write_text("raise SystemError('it ran')")
    line_up = [*outbid.submissions(tmp_path), "oneill"]
    with pytest.raises(outbid.InputError, match="ann is isolated"):
        outbid.tournament.AuctionMatch(outbid.scenarios.DollarAuction(), line_up)
