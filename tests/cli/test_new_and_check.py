import sys
from pathlib import Path

import pytest

import outbid

pytestmark = pytest.mark.usefixtures("shared_server")


def test_every_new_agent_passes_the_check(command):
    for kind in ("bid", "route", "class", "compiled"):
        assert command("new", "agent", f"mine/{kind}.py", "--kind", kind).status == 0
    result = command("check", "mine")
    assert result.status == 0
    assert "4 of 4 agents passed" in result.out


@pytest.mark.parametrize(("game", "agent"), [("auction", "bid"), ("network", "route")])
def test_a_new_tournament_runs_with_a_new_agent(command, game, agent):
    command("new", "t.toml", "--kind", game)
    command("new", "mine.py", "--kind", agent)
    text = Path("t.toml").read_text().replace("# [[", "[[").replace("# agent =", "agent =")
    Path("t.toml").write_text(text)
    result = command("run", "t.toml", "--rounds", 20, "--repetitions", 1, "--workers", 1)
    assert result.status == 0
    assert "mine" in result.out
    assert len(Path("results/t/faults.csv").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("words", "file", "text"),
    [
        ("mine.py", "mine.py", "def bid("),
        ("agent mine", "mine.py", "def bid("),
        ("agent", "agent.py", "def bid("),
        ("mine --kind Route", "mine.py", "def route("),
        ("tournament t.toml", "t.toml", "[auction]"),
        ("T.TOML", "T.TOML", "[auction]"),
    ],
)
def test_new_tells_what_to_write_from_a_word_or_a_suffix(command, words, file, text):
    assert command("new", *words.split()).status == 0
    assert text in Path(file).read_text()


@pytest.mark.parametrize(
    "words", ["mine", "agent t.toml", "robot x.py", "x.py --kind network", "agent a b", "agent ."]
)
def test_new_refuses_what_is_unclear(command, words):
    result = command("new", *words.split())
    assert (result.status, list(Path().iterdir())) == (2, [])
    assert result.err.startswith("Error:")


def test_new_never_overwrites(command):
    Path("mine.py").write_text("precious")
    assert command("new", "mine.py").status == 2
    assert Path("mine.py").read_text() == "precious"


@pytest.mark.parametrize(("body", "status", "word"), [("None", 0, "warning"), ("-1", 1, "error")])
def test_an_error_fails_the_check_and_a_warning_does_not(command, body, status, word):
    Path("mine.py").write_text(f"def bid(view):\n    return {body}\n")
    result = command("check", "mine.py")
    assert result.status == status
    assert word in result.out


@pytest.mark.parametrize("path", ["missing.py", "missing.py:Class", "missing", "elp", "."])
def test_a_path_without_an_agent_is_bad_input(command, path):
    result = command("check", path)
    assert result.status == 2
    assert path.partition(":")[0] in result.err


def test_list_shows_defaults_as_a_tournament_file_has_them(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    shown = command("list").out
    assert 'tuning = "adaptive"' in shown
    assert "= None" not in shown


def test_an_agent_from_another_package_is_listed_and_checked(command, tmp_path, monkeypatch):
    site = tmp_path / "site"
    for folder in ("bidders", "bidders-1.0.dist-info"):
        (site / folder).mkdir(parents=True)
    (site / "bidders/__init__.py").write_text(
        "seen = []\ndef bid(view):\n    seen.append(1)\n"
        "    return 3 if len(seen) < 30 and view.theirs < 3 else None\n"
    )
    (site / "bidders-1.0.dist-info/METADATA").write_text("Name: bidders\nVersion: 1.0\n")
    (site / "bidders-1.0.dist-info/entry_points.txt").write_text(
        "[outbid.agents]\nforgetful = bidders:bid\n"
    )
    monkeypatch.syspath_prepend(site)
    assert ["forgetful", "bidders:bid"] in map(str.split, command("list").out.splitlines())
    (finding,) = outbid.check("forgetful")
    assert finding.message.startswith("__init__.py, line 2: it leaks")
    assert "bidders" not in sys.modules
