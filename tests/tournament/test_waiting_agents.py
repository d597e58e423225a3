"""The record of moves, and agents that are slow, unavailable or paid for."""

import pandas as pd
import pytest

import outbid
from outbid import CombinedBoard, Leaderboard, RunStoppedError, Tournament
from outbid.scenarios import DollarAuction

pytestmark = pytest.mark.usefixtures("shared_server")

GAME = DollarAuction(stake=8, budget=12)
TALKER = """
def bid(view):
    view.note(f"=1+1 {view.round} {len(view.bids)}")
    view.note("x" * 20_000)
    return "junk" if view.theirs > 3 else view.theirs + 1
"""
FLAKY = """
import os
import outbid

async def bid(view):
    limit = view.rng.integers(8)
    with open(os.environ["CALLS"], "a") as calls:
        calls.write(".")
        if calls.tell() % int(os.environ.get("EVERY", 10**9)) == 0:
            raise outbid.Unavailable("busy")
    return view.theirs + 1 if view.theirs < limit else None
"""


def write(folder, **sources):
    folder.mkdir(exist_ok=True)
    for name, text in sources.items():
        (folder / f"{name}.py").write_text(text)
    return [folder / f"{name}.py" for name in sources]


@pytest.mark.parametrize("sandboxed", [False, True])
def test_moves_are_stored_with_their_notes_and_replayed_without_code(tmp_path, sandboxed):
    (file,) = write(tmp_path / "class", talker=TALKER)
    agents = outbid.submissions(file.parent) if sandboxed else [file]
    options = {"rounds": 30, "repetitions": 2, "illegal_moves": "pass"}
    results = Tournament(GAME, [*agents, "elp", "oneill"], **options).run(tmp_path / "out", 1)
    file.unlink()
    bids = results.bids
    assert set(bids["lineup"]) == {"elp vs talker", "oneill vs talker"}
    own = bids[bids["entrant"] == "talker"]
    starts = [f"=1+1 {r - 1} {t - 1}\nxx" for r, t in zip(own["round"], own["turn"], strict=True)]
    assert all(map(str.startswith, own["note"], starts))
    assert (set(own["note"].str.len()), set(bids.drop(own.index)["note"])) == ({10_000}, {""})
    match = ["lineup", "repetition"]
    last = bids.groupby([*match, "round", "entrant"])["bid"].max().unstack().fillna(0)
    profits = 8 * (last["talker"] > last[["elp", "oneill"]].max(axis=1)) - last["talker"]
    seats = results.seats[results.seats["entrant"] == "talker"]
    assert profits.groupby(match).mean().tolist() == pytest.approx(seats["payoff"].tolist())
    board = Leaderboard(results)
    row = board.table.set_index("entrant").loc["talker"]
    assert (row["calls"], row["forgiven"]) == (len(own), own["bid"].isna().sum())
    board.write(tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out" / "bids.csv")
    assert (len(saved), saved["note"].dropna().str[:2].unique().tolist()) == (len(bids), ["'="])
    assert any("> =1+1 0" in line for line in outbid.replay(results, "talker", "elp")[1])


def test_a_record_changes_no_result_and_tells_what_a_replay_does():
    game = GAME.changed(bankroll=40, noise=0.1, budgets=(12, 9, 10))
    field = ["elp", "escalator", "random"]
    runs = [
        Tournament(game, field, rounds=1_500, repetitions=3, record=r).run(workers=1)
        for r in (None, True)
    ]
    assert runs[0].seats.equals(runs[1].seats)
    assert (runs[0].recorded_moves, runs[1].recorded_moves) == (0, len(runs[1].bids))
    stories = [outbid.replay(each, *field, repetition=2, rounds=range(1, 80)) for each in runs]
    assert stories[0] == stories[1]


@pytest.fixture
def flaky(tmp_path, monkeypatch):
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    files = write(tmp_path / "agents", first=FLAKY, second=FLAKY + "\n")
    return lambda **options: Tournament(GAME, files, **{"rounds": 4, "repetitions": 4} | options)


def test_retries_and_concurrency_change_no_result(flaky, tmp_path, monkeypatch):
    calm = flaky().run(workers=1)
    assert flaky(concurrency=4).run().bids.equals(calm.bids)
    (tmp_path / "calls").unlink()
    monkeypatch.setenv("EVERY", "15")
    busy = flaky(move_timeout=0.15).run(workers=1)
    assert busy.bids.equals(calm.bids)
    assert busy.seats["calls"].sum() == (tmp_path / "calls").stat().st_size > len(calm.bids)


def test_lasting_trouble_stops_the_run_and_blames_nobody(flaky, tmp_path, monkeypatch):
    monkeypatch.setenv("EVERY", "1")
    with pytest.raises(RunStoppedError, match="unavailable for 3 tries: busy"):
        flaky(retry_for=0.5).run(tmp_path / "out", 1)
    monkeypatch.delenv("EVERY")
    results = flaky().run(tmp_path / "out", 1)
    assert (results.matches, len(results.faults)) == (4, 0)


def test_the_limit_is_never_passed_and_a_later_run_carries_on(flaky, tmp_path):
    with pytest.raises(RunStoppedError, match="call_limit of 40"):
        flaky(call_limit=40, concurrency=2, repetitions=8).run(tmp_path / "out")
    assert (tmp_path / "calls").stat().st_size == 40
    assert flaky(call_limit=1_000, repetitions=8).run(tmp_path / "out", 1).played < 8


def test_a_check_keeps_to_the_files_rounds_and_limit(flaky, tmp_path):
    head = 'repetitions = 1\n[auction]\n[[entrants]]\nagent = "elp"\n'
    for top, most in (("rounds = 8\n", 8 * 3), ("call_limit = 5\n", 5)):
        (tmp_path / "t.toml").write_text(top + head)
        (tmp_path / "calls").write_text("")
        outbid.check(tmp_path / "agents" / "first.py", tmp_path / "t.toml")
        assert 0 < (tmp_path / "calls").stat().st_size <= most


def test_a_submission_cannot_stop_a_run(tmp_path):
    write(tmp_path, down="import outbid\ndef bid(view):\n    raise outbid.Unavailable('no')")
    agents = [*outbid.submissions(tmp_path), "elp", "oneill"]
    faults = Tournament(GAME, agents, rounds=5, repetitions=1).run(workers=1).faults
    assert faults[["entrant", "kind"]].to_numpy().tolist() == [["down", "exception"]]


def test_a_season_ranks_those_who_missed_a_week_and_keeps_errors_private(tmp_path):
    opener = "def bid(view):\n    return None if view.theirs else {}".format
    weeks = {
        "w1": {"ann": opener(1), "bo": opener(3), "cy": opener(5)},
        "w2": {"ann": opener(3), "bo": opener(1), "cy": "def bid(view):\n    assert 0, '<secret>'"},
        "w3": {"bo": opener(2), "cy": opener(1)},
    }
    runs = {}
    for week, sources in weeks.items():
        write(tmp_path / week, **sources)
        agents = outbid.submissions(tmp_path / week)
        game = GAME.changed(order="fixed")
        runs[week] = Tournament(game, agents, rounds=4, repetitions=2).run(workers=1)
    expected = {
        "unranked": {"bo": 0.5},
        "zero": {"ann": 1 / 3, "bo": 0.5, "cy": 1 / 3},
        "skipped": {"ann": 0.5, "bo": 0.5, "cy": 0.5},
    }
    for rule, scores in expected.items():
        board = CombinedBoard(runs, missed=rule)
        assert board.ranked.set_index("entrant")["score"].to_dict() == pytest.approx(scores)
    assert board.table.set_index("entrant")["missed"].to_dict() == {"ann": 1, "bo": 0, "cy": 1}
    files = board.write(tmp_path / "season") + Leaderboard(runs["w2"]).write(tmp_path / "out")
    telling = {
        each.name for each in files if "secret" in each.read_text().replace("secret seed", "")
    }
    assert telling - {"report.html"} == {
        "cy.html",
        "faults.csv",
        "leaderboard.json",
        "overall.json",
    }
    assert "&lt;secret" not in (tmp_path / "out" / "report.html").read_text()
    page = (tmp_path / "season" / "private" / "cy.html").read_text()
    assert all(text in page for text in ("&lt;secret&gt;", "Rank 3 of 3", "Profits: ann"))


def test_a_class_may_wait_in_both_methods_and_a_retry_draws_the_same_numbers():
    def log(failures):
        seen = []

        class Waiting:
            def __init__(self, seat):
                self.rng = seat.rng

            async def choose(self):
                arm = int(self.rng.integers(9))
                if len(seen) == 30 and failures:
                    raise outbid.Unavailable(failures.pop())
                return arm

            async def learn(self, feedback):
                seen.append(feedback.arm)

        outbid.tournament.AuctionMatch(DollarAuction(), [Waiting, "random"], 50).advance()
        return seen

    assert log(["busy"]) == log([])
    assert len(log([])) == 50
