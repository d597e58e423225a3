"""An agent runs as plain Python would run it, and nothing of it reaches another."""

import sys

import pytest

import outbid
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch
from support.runs import write

pytestmark = pytest.mark.usefixtures("shared_server")

NEVER = outbid.entrant("fixed", strategy="never", name="never")
BID = "\ndef bid(view):\n    return None if view.theirs else int({})\n"
ON_PATH = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
PICKLE = b"c%s\nPolicy\n)\x81."
"""An instance of `Policy`, from a module of some name."""


def write_class(folder):
    """Students, each of whom opens with 3."""
    students = {
        "relative": {"agent.py": BID.format("open('data/n.txt').read()"), "data/n.txt": "3"},
        "nested": {"hw/agent.py": BID.format("open('n.txt').read()"), "hw/n.txt": "3", "a.pdf": ""},
        "project": {"src/agent.py": BID.format("open('n.txt').read()"), "n.txt": "3"},
        "pickled": {
            "agent.py": "import pickle" + BID.format("pickle.load(open('p.pkl', 'rb')).n"),
            "policy.py": "class Policy: n = 3",
            "p.pkl": PICKLE % b"policy",
        },
        "script": {
            "agent.py": "import pickle\nclass Policy: n = 3\nP = pickle.load(open('p.pkl', 'rb'))"
            + BID.format("P.n"),
            "p.pkl": PICKLE % b"__main__",
        },
        "dynamic": {
            "agent.py": "import importlib" + BID.format("importlib.import_module('h' + 'elper').N"),
            "helper.py": "N = 3",
        },
        "package": {
            "bot/__init__.py": "",
            "bot/agent.py": "from .parts import N\nfrom bot import parts" + BID.format("parts.N"),
            "bot/parts.py": "N = 3",
        },
        "shadow": {
            "agent.py": "import statistics" + BID.format("statistics.N"),
            "statistics.py": "N = 3",
        },
        "parser": {
            "agent.py": "import argparse\nargparse.ArgumentParser().parse_args()" + BID.format(3)
        },
        "dataclass": {
            "agent.py": "from __future__ import annotations\nimport dataclasses\n"
            "@dataclasses.dataclass\nclass A: n: int = 3" + BID.format("A().n")
        },
        "sharing": {"agent.py": "from course import N" + BID.format("N")},
    }
    files = {f"{name}/{path}": data for name in students for path, data in students[name].items()}
    files |= {"flat.py": BID.format("open('flat_weights.txt').read()"), "flat_weights.txt": "3"}
    files |= {
        "course.py": "import pathlib\nN = pathlib.Path(__file__).with_name('n.csv').read_text()"
    }
    for path, data in (files | {"n.csv": "3"}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())
    return [*students, "flat"]


def payoffs(entrants, **options):
    options = {"rounds": 2, "repetitions": 2, "seed": 1} | options
    results = outbid.Tournament(DollarAuction(), entrants, **options).run(workers=1)
    assert results.faults.to_numpy().tolist() == []
    return results.payoffs.groupby(["entrant", "opponent"])["payoff"].mean().to_dict()


@pytest.mark.parametrize("trust", [False, True])
def test_a_submission_s_folder_is_its_directory_and_its_import_root(tmp_path, trust):
    names = write_class(tmp_path)
    edges = [(name, "never") for name in names]
    earned = payoffs([*outbid.submissions(tmp_path), NEVER], edges=edges, trust_submissions=trust)
    assert {name: earned[name, "never"] for name in names} == dict.fromkeys(names, 17)


def test_a_classmate_can_t_be_imported_and_hides_no_library(tmp_path):
    write(
        tmp_path,
        peeker="import steady" + BID.format(1),
        steady=BID.format(1),
        networkx=BID.format(1),
        user="import json, networkx" + BID.format("len(networkx.path_graph(json.loads('3')))"),
        json="",
    )
    entrants = [*outbid.submissions(tmp_path), NEVER]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=1, repetitions=1).run(workers=1)
    assert results.faults["entrant"].tolist() == ["json", "peeker"]


@pytest.mark.parametrize("late", [False, True])
def test_two_agents_keep_their_own_helpers_in_a_tournament_and_in_one_process(tmp_path, late):
    files = []
    for name, number in {"x": 1, "y": 9}.items():
        write(tmp_path / name / "lib", helper=f"N = {number}")
        late_bid = (
            "def bid(view):\n    from helper import N\n    return N if view.theirs < N else None"
        )
        early = "from helper import N\nbid = lambda view: N if view.theirs < N else None"
        files += write(tmp_path / name, **{name: ON_PATH + (late_bid if late else early)})
    earned = payoffs([*files, NEVER])
    assert (earned["x", "never"], earned["y", "never"], earned["y", "x"]) == (19, 11, 11)
    path = sys.path[:]
    with AuctionMatch(DollarAuction(), files, 4) as match:
        assert match.advance().payoffs()[1] == 11
        assert (sys.path, "helper" in sys.modules) == (path, False)


def test_one_agent_s_seed_does_not_reach_another_s_draws(tmp_path):
    dice = "import random, numpy\n" + BID.format(
        "1 + random.randrange(9) + numpy.random.randint(9)"
    )
    calm = "import random, numpy\ndef bid(view):\n    {}\n    return None"
    seeding = calm.format("random.seed(0); numpy.random.seed(0)")

    def as_files(source):
        return [*write(tmp_path, calm=source), *write(tmp_path, dice=dice)]

    def as_functions(source):
        spaces = {"calm": {}, "dice": {}}
        exec(source, spaces["calm"]), exec(dice, spaces["dice"])
        return [outbid.entrant(space["bid"], name=name) for name, space in spaces.items()]

    results = [
        payoffs(enter(source), rounds=50)
        for enter in (as_files, as_functions)
        for source in (calm.format("pass"), seeding)
    ]
    assert results == results[:1] * 4


def test_a_compiled_agent_shares_the_referee_s_process_but_not_another_s_modules(tmp_path):
    compiled = """
        import os, helper
        from outbid.agents import Fixed
        open({!r}, "w").write(str(os.getpid()))
        class Mine(Fixed):
            strategy: str = f"ladder({{helper.N}},1,{{helper.N}})"
    """
    files = write(tmp_path / "a", one=compiled.format(str(tmp_path / "one")), helper="N = 2")[:1]
    files += write(tmp_path / "b", two=compiled.format(str(tmp_path / "two")), helper="N = 5")[:1]
    assert payoffs(files)["two", "one"] == 15
    assert (tmp_path / "one").read_text() == (tmp_path / "two").read_text()
