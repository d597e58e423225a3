import re
from pathlib import Path

import pandas as pd
import pytest

from outbid.agents import BUILT_INS
from outbid.tournament import presets

SHORT = ("--rounds", 50, "--repetitions", 2, "--workers", 1)
COLUMNS = {
    "leaderboard": "rank entrant score low high utility status",
    "payoffs": "entrant opponent repetition payoff utility regret",
    "convergence": "lineup round nash_gap",
    "faults": "entrant kind message",
}


def test_the_default_run_prints_a_leaderboard_and_writes_its_tables(command):
    done = command("run", *SHORT)
    assert done.status == 0
    assert "Played 20 new matches" in done.err
    tables = {name: pd.read_csv(f"results/dollar-auction/{name}.csv") for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(tables[name])
    board = tables["leaderboard"].set_index("entrant")
    assert set(board.index) == {"elp", "threshold-elp", "oneill", "malicious", "escalator"}
    assert board["rank"].iloc[0] == 1
    assert board["rank"].is_monotonic_increasing
    assert board["score"].is_monotonic_decreasing
    means = tables["payoffs"].groupby("entrant")["payoff"].mean()
    assert board["score"].to_dict() == pytest.approx(means.to_dict())
    printed = dict(re.findall(r"^ +=?\d+ +(\S+) +(\S+)", done.out, re.MULTILINE))
    assert {name: float(score) for name, score in printed.items()} == pytest.approx(
        board["score"].to_dict(), abs=5.1e-4
    )


def test_a_second_run_plays_nothing_and_writes_the_same_files(command):
    def files():
        return {file.name: file.read_bytes() for file in Path("out").glob("*.csv")}

    first, written = command("run", "--out", "out", *SHORT), files()
    second = command("run", "--out", "out", *SHORT)
    assert "Played 0 new matches" in second.err
    assert (second.out, files()) == (first.out, written)


def test_agent_files_enter_and_an_edited_one_plays_again(command):
    Path("one.toml").write_text('[auction]\n[[entrants]]\nagent = "fixed"\nstrategy = "never"')
    Path("first.py").write_text(
        "class First:\n"
        "    def __init__(self, seat): self.arm = seat.names.index('oneill')\n"
        "    def choose(self): return self.arm\n"
        "    def learn(self, feedback): pass\n"
    )
    for opening, new in ((1, 6), (2, 4)):
        Path("mine.py").write_text(f"def bid(view): return None if view.theirs else {opening}")
        done = command("run", "one.toml", "--agent", "mine.py", "--agent", "first.py", *SHORT)
        assert f"Played {new} new matches" in done.err
        rows = pd.read_csv("results/one/payoffs.csv").query("opponent == 'fixed'")
        assert rows["payoff"].tolist() == [8, 8, 20 - opening, 20 - opening]


def test_list_describes_every_agent_and_preset(command):
    starts = {line.split(" ")[0] for line in command("list").out.splitlines()}
    assert starts >= {*BUILT_INS, *presets()}


@pytest.mark.parametrize(
    ("measure", "matches"),
    [("payoff", 10), ("alpha-rank", 10), ("win-rate", 10), ("elo", 10), ("utility", 5)],
)
def test_the_order_that_is_settled_is_the_one_that_ranks(command, measure, matches):
    # Spite changes nothing in a random player but its utility.
    twin = '[[entrants]]\nagent = "random"\n'
    Path("t.toml").write_text(f'[auction]\n{twin}{twin}name = "twin"\nspite = 1\n')
    sizes = ["--rounds", 200, "--repetitions", 5, "--most-repetitions", 10, "--workers", 1]
    done = command("run", "t.toml", *sizes, "--rank-by", measure)
    assert f"Played {matches} new matches" in done.err
    assert ("has no interval" in done.err) == (measure in ("alpha-rank", "elo"))
