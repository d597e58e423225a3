import subprocess
import sys

import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction
from support.runs import write, write_roads

pytestmark = pytest.mark.usefixtures("shared_server")

MINE = "from helper import TOP\n\ndef bid(view):\n    return None if view.theirs else TOP\n"
NEVER = outbid.entrant("fixed", strategy="never", name="never")

SCRIPT = """
import dataclasses, enum, functools, math, random
import numpy as np
import outbid
from outbid.agents.base import Chooser
from outbid.scenarios.compiled import Record, inline
from helper import helped

class Mood(enum.Enum):
    CALM = 101

@dataclasses.dataclass
class Limits:
    top: int = 102

TABLE = np.array([103, 1])
WORDS = {"one", "two", ("three", 104), Mood.CALM}

@functools.cache
def cached(number):
    return number + 105

def function(view, extra=106):
    kinds = view.mine in {"a", "b", "c", None}
    return kinds + Mood.CALM.value + Limits().top + TABLE[0] + len(WORDS) + cached(1) + helped()

def uses_random(view):
    return math.floor(random.random() + np.random.rand() + 107)

from random import randint
from numpy.random import rand

def imports_random(view):
    return randint(0, 111) + rand()

class Base:
    def learn(self, feedback):
        self.last = 108

class Class(Base):
    def choose(self):
        return 109

class State(Record):
    @inline
    def choose(self, learner):
        return 110

class Compiled(Chooser):
    name: str = "compiled"
    setting: int = 112

    def learners(self, seat):
        return State()

agents = [function, uses_random, imports_random, Class, Compiled]
tournament = outbid.Tournament(outbid.scenarios.DollarAuction(), agents)
keys = tournament.identities(tournament.current_plan())
"""
EDITS = {
    "function": ["101", "102", "103", "104", "105", "106"],
    "uses_random": ["107"],
    "Class": ["108", "109"],
    "compiled": ["110", "112"],
    "imports_random": ["111"],
}


def key_of(entrants):
    tournament = outbid.Tournament(DollarAuction(), entrants)
    return str(tournament.identities(tournament.current_plan()))


def script_keys(source, monkeypatch):
    script = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    exec(source, vars(script))
    return script.keys


def test_a_script_s_agents_keep_their_keys_from_one_process_to_the_next(tmp_path):
    for place in ("here", "there"):
        write(tmp_path / place, script=f"{SCRIPT}print(keys)", helper="helped = lambda: 1")
    runs = [
        subprocess.Popen([sys.executable, tmp_path / place / "script.py"], stdout=subprocess.PIPE)
        for place in ("here", "there")
    ]
    first, second = (run.communicate()[0].decode() for run in runs)
    assert "function" in first
    assert first == second


def test_an_edit_in_a_script_changes_the_keys_of_the_agents_that_use_it(tmp_path, monkeypatch):
    source = SCRIPT.replace("from helper import helped", "helped = int")
    before = script_keys(source, monkeypatch)
    for agent, numbers in EDITS.items():
        for number in numbers:
            after = script_keys(source.replace(number, "200"), monkeypatch)
            assert [name for name in before if before[name] != after[name]] == [agent], number


def test_only_what_an_edit_or_a_late_entrant_touches_is_played(tmp_path):
    def run(*entrants, repetitions=2):
        entrants = [*entrants, NEVER, "oneill"]
        tournament = outbid.Tournament(DollarAuction(), entrants, rounds=5, repetitions=repetitions)
        results = tournament.run(tmp_path / "out", workers=1)
        mine = results.payoffs.query("entrant == 'mine' and opponent == 'never'")["payoff"]
        return results.played, set(mine)

    mine, *_ = write(tmp_path, mine=MINE, helper="TOP = 3", unrelated="")
    assert run() == (2, set())
    assert run(mine) == (4, {17})
    write(tmp_path, unrelated="TOP = 1")
    assert run(mine) == (0, {17})
    write(tmp_path, helper="TOP = 4")
    assert run(mine) == (4, {16})
    write(tmp_path, mine=MINE.replace("else TOP", "else TOP + 1"))
    assert run(mine, repetitions=3) == (7, {15})
    assert run() == (0, set())
    board = outbid.Leaderboard(outbid.Results(tmp_path / "out"))
    assert set(board.table["entrant"]) == {"never", "oneill"}


def test_a_key_covers_settings_and_the_engine_but_not_the_folder(tmp_path, monkeypatch):
    def key(folder, **settings):
        mine, _ = write(tmp_path / folder, mine=MINE, helper="TOP = 3")
        return key_of([outbid.entrant(mine, **settings), NEVER])

    first = key("here")
    assert key("there") == first
    assert len({first, key("here", top=1), key("here", top=2), key("here", spite=0.5)}) == 4
    monkeypatch.setattr("outbid.tournament.auction_match.AuctionMatch.behaviour", -1)
    assert key("here") != first


def test_a_key_covers_an_installed_module_whose_name_begins_as_outbid_s(tmp_path, monkeypatch):
    def key(folder, source):
        (file,) = write(tmp_path / folder / "site-packages", outbid_extras=source)
        module = type(sys)("outbid_extras")
        module.__file__ = str(file)
        monkeypatch.setitem(sys.modules, "outbid_extras", module)
        exec(source, vars(module))
        return key_of([module.bid, NEVER])

    old, new = "def bid(view): return 1", "def bid(view): return 2"
    assert key("first", old) == key("again", old) != key("upgraded", new)


def test_an_edited_network_is_played_again(tmp_path):
    def played(slope):
        game = Congestion(**write_roads(tmp_path, slope))
        tournament = outbid.Tournament(game, ["exp3", "random"], rounds=5, repetitions=2)
        return tournament.run(tmp_path / "out", workers=1).played

    assert [played(1), played(1), played(2), played(1)] == [2, 0, 2, 0]
