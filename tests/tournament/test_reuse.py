"""A rerun equals a fresh folder. Each agent opens with the number that it reads."""

import contextlib
import os
import socket
import sqlite3
import sys
import threading
import zipfile

import numpy as np
import pytest

import outbid
from outbid.scenarios import DollarAuction
from outbid.tournament import software
from support.runs import COUNTER, write

pytestmark = pytest.mark.usefixtures("shared_server")

NEVER = outbid.entrant("fixed", strategy="never", name="never")
AGENT = """
import ctypes, glob, importlib, os, pathlib, sqlite3, subprocess, sys
import numpy as np
HERE = pathlib.Path(__file__).parent
def optional():
    try:
        import tuned
        return 7
    except ImportError:
        return 3
def in_c():
    libc, data = ctypes.CDLL(None), ctypes.create_string_buffer(1)
    libc.read(libc.open(b"hidden.txt", 0), data, 1)
    return data.raw
def bid(view):
    return None if view.theirs else int({})
"""
READERS = {
    "relative": ("open('number.txt').read()", "number.txt changed"),
    "weights": ("np.load(HERE / 'weights.npy')", "weights.npy changed"),
    "late": ("(HERE / 'late.txt').read_text() if view.round == 2 else 5", "late.txt changed"),
    "exists": ("7 if (HERE / 'flag').exists() else 3", "flag changed"),
    "access": ("7 if os.access(HERE / 'flag', os.R_OK) else 3", "flag changed"),
    "linked": ("pathlib.Path('latest').resolve().name[-1]", "the link"),
    "newest": ("max(['a3', 'a7'], key=os.path.getmtime)[1]", "the time of a"),
    "names": ("3 + 4 * ('LATER' in list(os.environ))", "the set of variables changed"),
    "listing": ("len(glob.glob('many/*'))", "the files in many changed"),
    "database": (
        "sqlite3.connect('file:n%2Edb?mode=ro', uri=True).execute('SELECT n FROM t').fetchone()[0]",
        "n.db changed",
    ),
    "variable": ("os.getenv('OPENING')", "the variable OPENING changed"),
    "copied": ("dict(os.environ)['OPENING']", "variable"),
    "unset": ("os.environb.get(b'LATER', 3)", "the variable LATER changed"),
    "by_name": ("importlib.import_module('named').N", "named.py changed"),
    "appears": ("optional()", "the module tuned changed"),
    "on_path": ("__import__('versioned').N", "the module versioned changed"),
    "dependency": ("__import__('library').N", f"library{os.sep}__init__.py changed"),
    "zipped": ("(sys.path.append('code.zip'), __import__('packed'))[1].N", "code.zip changed"),
    "program": ("subprocess.check_output(['cat', 'hidden.txt'])", "it runs another program"),
    "unseen": ("in_c()", "it no longer plays as it did"),
}


def run(entrants, out, **arguments):
    entrants = list(map(outbid.entrant, entrants))
    options = {"edges": [(each.name, "never") for each in entrants], "rounds": 3}
    options["repetitions"] = arguments.pop("repetitions", 1)
    results = outbid.Tournament(DollarAuction(), [*entrants, NEVER], **options).run(
        out, 1, **arguments
    )
    assert results.faults.to_numpy().tolist() == []
    return results


def openings(results):
    rows = results.payoffs.query("opponent == 'never'")
    return (20 - rows.groupby("entrant")["payoff"].mean()).round(2).to_dict()


def set_inputs(folder, number, monkeypatch):
    for name in ("number.txt", "hidden.txt", "agents/late.txt"):
        (folder / name).write_text(str(number))
        os.utime(folder / name, (0, 0))  # Neither its size nor its time gives a change away.
    np.save(folder / "agents/weights.npy", number)
    write(folder / "many", **{f"file{index}": "" for index in range(number)})
    with contextlib.closing(sqlite3.connect(folder / "n.db")) as database:
        database.executescript(f"DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT {number} AS n")
    write(folder / "agents", named=f"N = {number}")
    write(folder / "site-packages/library", __init__=f"N = {number}")
    write(folder / f"version-{number}", versioned=f"N = {number}")
    monkeypatch.syspath_prepend(folder / f"version-{number}")
    monkeypatch.setenv("OPENING", str(number))
    with zipfile.ZipFile(folder / "code.zip", "w") as archive:
        archive.writestr("packed.py", f"N = {number}")
    (folder / "latest").unlink(missing_ok=True)
    (folder / "latest").symlink_to(f"version-{number}")
    for name in ("a3", "a7"):
        (folder / name).touch()
        os.utime(folder / name, (0, name[1] == str(number)))
    if number == 7:
        monkeypatch.setenv("LATER", "7")
        (folder / "agents/flag").touch()
        write(folder / "version-7", tuned="")


def test_whatever_an_agent_reads_a_change_plays_it_again_and_says_why(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("outbid.tournament.reuse._MOST_NAMED", 99)
    sources = {name: AGENT.format(reader) for name, (reader, _) in READERS.items()}
    files = write(tmp_path / "agents", steady=AGENT.format(4), **sources)
    set_inputs(tmp_path, 3, monkeypatch)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert openings(run(files, "out")) == dict.fromkeys(READERS, 3) | {"steady": 4, "late": 4.33}
    assert run(files, "out").played == 1  # That of the one whose inputs can't be seen.
    set_inputs(tmp_path, 7, monkeypatch)
    caplog.clear()
    again = run(files, "out", repetitions=2)
    assert openings(again) == dict.fromkeys(READERS, 7) | {"steady": 4, "late": 5.67}
    assert again.played == 2 * len(READERS) + 1
    (line,) = caplog.messages
    for name, (_, cause) in READERS.items():
        assert any(name in part and cause in part for part in line.split("; ")), name
    assert "steady" not in line


def test_an_agent_in_a_process_of_its_own_is_recorded_too(tmp_path, monkeypatch):
    files = write(
        tmp_path, a=COUNTER, b=AGENT.format("os.environ['B']"), c=AGENT.format("os.environ['C']")
    )
    entrants = [*files[:2], outbid.entrant(files[2], isolated=True)]
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=3, repetitions=1)
    played = []
    # Both 5 and 6 beat `a`, so only the record can tell these apart by b's match against it.
    for variables in ({"B": "5", "C": "9"}, {}, {"B": "6"}, {"C": "8"}, {"B": "5", "C": "9"}):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        played.append(tournament.run(tmp_path / "out", 1).played)
    assert played == [3, 0, 2, 2, 0]


def test_logs_caches_and_a_new_terminal_replay_nothing_but_state_does(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    logger = """
        import os, tempfile, urllib.request
        urllib.request.getproxies()
        os.makedirs("logs", exist_ok=True)
        if not os.path.exists("logs/log.txt"):
            open("logs/log.txt", "w").write("bids")
        def bid(view):
            with tempfile.TemporaryDirectory() as folder:
                open(folder + "/a", "w"), os.listdir(folder)
            with open("logs/log.txt", "a") as log, tempfile.NamedTemporaryFile() as scratch:
                print(view.round, open(scratch.name).read(), file=log)
    """
    keeper = """
        import pathlib
        count = pathlib.Path("count.txt")
        count.write_text(count.read_text() + "x")
        bid = lambda view: len(count.read_text())
    """
    (tmp_path / "count.txt").write_text("")
    files = write(tmp_path, logger=logger, keeper=keeper)
    assert run(files, "out", repetitions=3).played == 6
    monkeypatch.setenv("TERM_SESSION", "another")
    write(tmp_path, unrelated="")
    assert run(files, "out", repetitions=3).played == 3
    assert caplog.messages == ["Playing again the matches of keeper (it rewrites count.txt)."]


def test_an_edit_in_mid_run_is_never_blended_with_what_came_before(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "number.txt").write_text("3")
    rename = "ctypes.CDLL(None).rename"  # Unseen, as if another program had done it.
    edit = f"{rename}(b'next.txt', b'number.txt'), {rename}(b'next.py', b'mine.py')"
    (tmp_path / "next.txt").write_text("7")
    write(tmp_path, next=AGENT.format(1))
    reader = f"(open('number.txt').read(), view.round == 2 and ({edit}))[0]"
    results = run(write(tmp_path, mine=AGENT.format(reader)), "out", repetitions=3)
    assert openings(results) == {"mine": 7}
    assert openings(run(["mine.py"], "out", repetitions=3)) == {"mine": 1}


def test_a_script_s_agent_plays_with_its_modules_as_they_are_in_memory(tmp_path, monkeypatch):
    write(tmp_path, knobs="OPENING = 3")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "knobs", raising=False)
    knobs = __import__("knobs")

    def outer(view):
        return knobs.OPENING

    def inner(view):
        import knobs

        return knobs.OPENING

    entrants, edges = [outer, inner, NEVER], [("outer", "never"), ("inner", "never")]
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=1, repetitions=1, edges=edges)
    keys = []
    for knobs.OPENING, played in [(4, 2), (7, 2), (4, 0)]:
        results = tournament.run(tmp_path / "out", 1)
        assert (set(openings(results).values()), results.played) == ({knobs.OPENING}, played)
        keys.append({results.setup.identities[name]["its code"] for name in ("inner", "outer")})
    assert keys[0].isdisjoint(keys[1])


def test_a_server_is_not_asked_again_until_the_run_is_fresh(tmp_path, caplog):
    calls = []

    def answer():
        with contextlib.suppress(OSError):
            while connection := server.accept()[0]:
                calls.append(connection.send(b"4" if calls[3:] or len(calls) == 3 else b"3"))
                connection.close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        reader = f"__import__('socket').create_connection({server.getsockname()}).recv(1)"
        files = write(tmp_path, asker=AGENT.format(reader))
        assert [openings(run(files, tmp_path / "out")) for _ in range(2)] == [{"asker": 3}] * 2
        assert len(calls) == 3
        assert "matches of asker were reused" in caplog.text
        assert openings(run(files, tmp_path / "out", fresh=True)) == {"asker": 4}
        assert openings(run(files, tmp_path / "out")) == {"asker": 4}
        assert openings(outbid.Results(tmp_path / "out", run=1)) == {"asker": 3}
        server.shutdown(socket.SHUT_RDWR)
    assert len(calls) == 6


def test_an_unseeded_agent_s_matches_are_kept_and_the_run_says_so(tmp_path, caplog):
    source = AGENT.format("1 + np.random.default_rng().integers(40)")
    files = write(tmp_path, erratic=source)
    assert [run(files, tmp_path / "out").played for _ in range(2)] == [1, 0]
    assert "the seed doesn't control" in caplog.text


def test_an_edited_package_plays_again_the_submissions_that_import_it(
    tmp_path, monkeypatch, caplog
):
    write(tmp_path / "class", ann=AGENT.format("N") + "from course import N", bo=AGENT.format(4))
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    options = {"rounds": 1, "repetitions": 1, "edges": [("ann", "never"), ("bo", "never")]}
    for number, played in [(3, 4), (3, 0), (17, 2)]:
        if played:
            write(tmp_path / "site-packages/course", __init__=f"N = {number}")
        entrants = [*outbid.submissions(tmp_path / "class"), NEVER]
        tournament = outbid.Tournament(DollarAuction(), entrants, **options)
        swept = outbid.sweep(tournament, {"stake": [21, 20]}, out=tmp_path / "out", workers=1)
        assert swept.played == played
        assert openings(swept.results(swept.table["run"].max()))["ann"] == number
    assert caplog.messages[-1].endswith("of ann (the installed packages changed).")


def test_a_study_is_fresh_once_and_then_builds_on_itself(tmp_path):
    tournament = outbid.load("malicious-duel", "oneill", rounds=5, repetitions=1)
    arguments = {"out": tmp_path, "workers": 1}
    played = [
        outbid.sweep(tournament, {"elp.spite": [0, 0.5]}, fresh=fresh, **arguments).played
        for fresh in (False, False, True, False)
    ]
    assert played == [5, 0, 5, 0]


@pytest.mark.parametrize(
    ("file", "played"),
    [("agents/oneill.py", 2), ("agents/elp.py", 3), ("scenarios/auction/rules.py", 3)],
)
def test_an_edit_to_outbid_plays_again_what_runs_that_file(tmp_path, monkeypatch, file, played):
    def forget():
        for digest in (software.engine_digest, software.built_in_digest):
            digest.cache_clear()

    entrants = ["oneill", "malicious", "threshold-elp"]
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=5, repetitions=1)
    tournament.run(tmp_path, 1)
    with monkeypatch.context() as edited:
        edited.setitem(software._SOURCE, file, software._SOURCE[file] + b"# An edit")
        forget()
        again = tournament.run(tmp_path, 1).played
    forget()
    assert again == played


def test_a_worker_with_other_source_is_refused(monkeypatch):
    monkeypatch.setattr("outbid.tournament.workers.executors.deciding_play", dict)
    with pytest.raises(outbid.InputError, match="start Python again"):
        run([lambda view: 1], None)
