import json
from pathlib import Path

import pandas as pd
import pytest

SHORT = ("--rounds", 30, "--repetitions", 2, "--workers", 1)


@pytest.fixture
def played(command):
    return command("run", "--out", "out", *SHORT)


def files(folder):
    return {f.name: f.read_bytes() for f in Path(folder).glob("[!.]*.*") if f.suffix != ".html"}


def test_the_tables_are_rebuilt_from_the_store_alone(command, played):
    before = files("out")
    for file in Path("out").glob("leaderboard.*"):
        file.unlink()
    assert command("report", "out").out == played.out
    assert files("out") == before


def test_a_partial_or_earlier_board_leaves_the_full_one_alone(command, played):
    command("run", "--out", "out", "--seed", 2, *SHORT)
    before = files("out")
    assert command("report", "out", "--run", 1).out == played.out
    command("report", "out", "--without", "oneill", "--without", "elp")
    assert files("out") == before
    assert files("out/run-1")["leaderboard.csv"] != before["leaderboard.csv"]
    names = pd.read_csv("out/without-elp+oneill/leaderboard.csv")["entrant"]
    assert set(names) == {"threshold-elp", "malicious", "escalator"}


def test_a_reused_folder_keeps_nothing_of_other_results(command, played):
    fresh = set(Path("out").rglob("*"))
    command("run", "pigou", "--out", "out", "--self-play", *SHORT)
    command("report", "out", "--charts", "svg")
    command("report", "out", "--without", "elp", "--charts", "svg")
    derived = set(Path("out").rglob("*"))
    names = ["flows.csv", "charts/cost.svg", "without-elp/flows.csv", "without-elp/charts"]
    assert {Path("out", name) for name in names} <= derived
    command("run", "pigou", "--out", "out", "--self-play", *SHORT)
    assert set(Path("out").rglob("*")) == derived
    command("run", "--out", "out", *SHORT)
    assert set(Path("out").rglob("*")) == fresh


def test_a_reused_folder_keeps_all_that_the_user_wrote_or_placed(command, played):
    command("report", "out", "--without", "elp")
    command("report", "out", "--without", "oneill", "--out", "out/without-oneill")
    command("report", "out", "--run", 1, "--without", "elp")
    own = [Path("out", name) for name in ("flows.csv", "without-elp/a", "without-elp/faults.csv")]
    for file in own:
        file.write_text("mine")
    command("run", "--out", "out", "--seed", 2, *SHORT)
    assert [file.read_text() for file in own] == ["mine"] * 3
    boards = {file.parent.as_posix() for file in Path("out").rglob("leaderboard.csv")}
    assert boards == {"out", "out/without-oneill", "out/run-1/without-elp"}


def test_a_partial_board_that_was_moved_away_and_linked_stays(command, played):
    command("report", "out", "--without", "elp")
    Path("out/without-elp").symlink_to(Path("out/without-elp").rename("kept").absolute())
    before = files("kept")
    command("run", "--out", "out", "--seed", 2, *SHORT)
    assert files("kept") == before


@pytest.mark.parametrize("damage", ["", "[]", '{"results": 1, "files": 2}'])
def test_a_damaged_list_of_derived_files_removes_nothing(command, played, damage):
    command("report", "out", "--without", "elp")
    Path("out/.derived.json").write_text(damage)
    assert command("run", "--out", "out", "--seed", 2, *SHORT).status == 0
    assert Path("out/without-elp/leaderboard.csv").exists()


def test_an_entrants_name_is_no_path(command):
    names = ["../../x", "__/../x", "a", "b"]
    entrants = "".join(f'[[entrants]]\nagent = "random"\nname = "{name}"\n' for name in names)
    Path("t.toml").write_text(f"[auction]\n{entrants}")
    command("run", "t.toml", "--out", "out", *SHORT)
    for name in names[:2]:
        assert command("report", "out", "--without", name).status == 0
    assert len(list(Path("out").glob("without-*/leaderboard.csv"))) == 2


def test_an_export_is_all_that_is_printed(command, played):
    done = command("report", "out", "--format", "json", "--rank-by", "elo", "--out", "there")
    ratings = [row["elo"] for row in json.loads(done.out)["entrants"]]
    assert ratings == pytest.approx(sorted(ratings, reverse=True))
    assert done.out == Path("there/leaderboard.json").read_text()


def test_several_folders_make_one_board(command, played):
    command("run", "--out", "other/out", "--seed", 2, *SHORT)
    assert "Overall leaderboard" in command("report", "out", "other/out").out
    table = pd.read_csv("results/overall/overall.csv")
    means = table[["score in out", "score in other/out"]].mean(axis=1)
    assert table["score"].tolist() == pytest.approx(means.tolist())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "no results in nowhere"),
        ("out --run 7", "has no run 7"),
        ("out --without elpp", "elpp"),
        ("out --rank-by luck", "luck"),
        ("out ./out", "given twice"),
        ("out other --run 1", "single folder"),
    ],
)
def test_bad_input_gets_one_message(command, played, arguments, message):
    done = command("report", *arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
