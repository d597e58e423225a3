"""The game on the page "Add a game", as another package would ship it."""

import re
import subprocess
import sys
from os import environ, pathsep
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "how-to" / "add-a-game.md"
FILE = """
rounds = 100
repetitions = 2
[hawk_dove]
injury = 8
[[entrants]]
agent = "fixed"
name = "hawk"
strategy = "hawk"
[[entrants]]
agent = "fixed"
name = "dove"
strategy = "dove"
"""
ALWAYS_HAWK = """
class Bully:
    def __init__(self, seat): self.arm = seat.names.index("hawk")
    def choose(self): return self.arm
    def learn(self, feedback): pass
"""


def test_an_installed_game_runs_from_the_command_line_and_is_keyed_by_its_code(tmp_path):
    source = re.search(r'title="hawk_dove.py"\n(.*?)```', PAGE.read_text("utf-8"), re.DOTALL)[1]
    site, info = tmp_path / "site", tmp_path / "site" / "hawk_dove-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: hawk_dove\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[outbid.games]\nhawk_dove = hawk_dove:HawkDoveMatch\n")
    (tmp_path / "t.toml").write_text(FILE)
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "bully.py").write_text(ALWAYS_HAWK)
    path = pathsep.join(filter(None, [str(site), environ.get("PYTHONPATH")]))

    def run(code):
        (site / "hawk_dove.py").write_text(code)
        command = [sys.executable, "-B", "-m", "outbid", "run", "t.toml", "--submissions", "class"]
        done = subprocess.run(
            [*command, "--workers", "1"],
            cwd=tmp_path,
            env=environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        payoffs = pd.read_csv(tmp_path / "results" / "t" / "payoffs.csv")
        return done.stderr, payoffs.groupby(["entrant", "opponent"])["payoff"].mean()

    _, payoffs = run(source)
    assert [payoffs["hawk", "dove"], payoffs["dove", "bully"]] == [2, 0]
    assert payoffs["bully", "hawk"] == pytest.approx(-3)
    gaps = pd.read_csv(tmp_path / "results" / "t" / "convergence.csv").groupby("lineup")["nash_gap"]
    assert gaps.max().to_dict() == {"bully vs dove": 0, "bully vs hawk": 6, "dove vs hawk": 0}
    assert "Played 0 new" in run(source)[0]
    assert (
        run(source.replace("[0, self.prize / 2]", "[-1, self.prize / 2]"))[1]["dove", "hawk"] == -1
    )
