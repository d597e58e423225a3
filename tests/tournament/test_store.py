import contextlib
import sqlite3

import pytest

import outbid
from outbid.tournament import jobs, store


def run(out):
    return outbid.load("bandits", rounds=20, repetitions=2).run(out, workers=1)


def execute(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / store.FILE)) as database:
        database.executescript(statement)


def test_a_stopped_run_keeps_its_matches_and_carries_on(tmp_path, monkeypatch):
    add = store.Store.add

    def add_then_stop(self, matches):
        add(self, matches)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "_SLICE", -1)
        patch.setattr(store.Store, "add", add_then_stop)
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path)
    with pytest.raises(outbid.InputError, match="did not finish"):
        outbid.Results(tmp_path)
    resumed = run(tmp_path)
    assert resumed.played == 11
    assert resumed.payoffs.equals(run(None).payoffs)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda out: (out / store.FILE).write_text("my notes\n" * 99), "not a database"),
        (lambda out: execute(out, "CREATE TABLE mine (x)"), "not an Outbid store"),
        (lambda out: run(out) and execute(out, "PRAGMA user_version = 999"), "newer Outbid"),
    ],
)
def test_a_file_that_is_not_our_store_is_refused_and_left_alone(tmp_path, spoil, cause):
    spoil(tmp_path)
    before = (tmp_path / store.FILE).read_bytes()
    with pytest.raises(outbid.InputError, match=cause):
        run(tmp_path)
    assert (tmp_path / store.FILE).read_bytes() == before


def test_a_run_keeps_its_roster_and_settings(tmp_path):
    run(tmp_path)
    setup = outbid.Results(tmp_path).setup
    assert setup.scenario.items() >= {"stake": 20, "budget": 50}.items()
    assert setup.options["rounds"] == 20
    assert setup.entrants["paper-elp"]["tuning"] == "paper"
