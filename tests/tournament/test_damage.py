"""Whatever happens to a store's bytes, a reader gets the true figures or a message."""

import contextlib
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

import outbid
from outbid.tournament.packing import Packed
from outbid.tournament.store import FILE, Store
from outbid.tournament.store_format import VERSION
from outbid.tournament.store_repair import repair

PAGE = 4_096
FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"


def run(out):
    return outbid.load("bandits", rounds=20, repetitions=4, record=True).run(out, workers=1)


def figures(results):
    return [each.to_csv() for each in (results.payoffs, results.convergence, results.bids)]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    results = run(tmp_path_factory.mktemp("sound"))
    return (results.folder / FILE).read_bytes(), figures(results)


def flipped(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def survives(folder, damaged, truth):
    """How many matches a run has to play again, or None if it can't use the file at all."""
    (folder / FILE).write_bytes(damaged)
    with contextlib.suppress(outbid.InputError):
        assert figures(outbid.Results(folder)) == truth
    try:
        results = run(folder)
    except outbid.InputError:
        assert damaged[:PAGE] == (folder / FILE).read_bytes()[:PAGE]
        return None
    assert figures(results) == truth
    return results.played


def test_a_match_with_a_flipped_bit_is_named_and_alone_is_played_again(tmp_path, sound, caplog):
    (tmp_path / FILE).write_bytes(sound[0])
    with contextlib.closing(sqlite3.connect(tmp_path / FILE)) as database:
        query = "SELECT log FROM matches WHERE lineup = 1 AND repetition = 2"
        log = database.execute(query).fetchone()[0][:300]
    # A page's free space may hold an old copy of it too.
    (tmp_path / FILE).write_bytes(damaged := sound[0].replace(log, flipped(log, 6)))
    with pytest.raises(outbid.InputError, match=r"the match \S+ vs \S+, repetition 2, is damaged"):
        figures(outbid.Results(tmp_path))
    assert survives(tmp_path, damaged, sound[1]) == 1
    assert "repetition 2. The rest is kept" in caplog.text
    assert figures(outbid.Results(tmp_path, 1)) == sound[1]
    assert [each.read_bytes() for each in tmp_path.glob("damaged-*")] == [damaged]


def test_any_page_may_be_zeroed(tmp_path, sound):
    data, truth = sound
    zeroed = (data[:at] + bytes(PAGE) + data[at + PAGE :] for at in range(0, len(data), PAGE))
    first, *others = [survives(tmp_path, each, truth) for each in zeroed]
    assert first is None
    assert None not in others
    assert sorted(others)[len(others) // 2] <= 3  # Of 24 matches.


def test_any_bit_may_be_flipped(tmp_path, sound):
    (data, truth), draws = sound, random.Random(1)
    used = [at for at in range(PAGE, len(data)) if data[at]]
    small_tables = [at for at in used if at < 20 * PAGE]
    for at in draws.sample(used, 20) + draws.sample(small_tables, 40):
        assert survives(tmp_path, flipped(data, at, draws.randrange(8)), truth) is not None


@pytest.mark.parametrize("game", ["auction", "congestion"])
def test_a_store_of_format_1_gains_checksums_and_stays_whole(tmp_path, game):
    shutil.copy(FORMAT_1 / game / FILE, tmp_path)
    before = outbid.Results(tmp_path)
    truth, payoff = figures(before), before.seats["payoff"].to_numpy()[:2].tobytes()
    run(tmp_path)
    assert figures(outbid.Results(tmp_path, before.run)) == truth
    data = (tmp_path / FILE).read_bytes()
    (tmp_path / FILE).write_bytes(data.replace(payoff, flipped(payoff, 6)))
    with pytest.raises(outbid.InputError, match="is damaged"):
        figures(outbid.Results(tmp_path, before.run))


def test_repair_keeps_many_runs_of_few_matches(tmp_path):
    with Store(tmp_path, write=True) as store:
        ids = store.line_up_ids({(f"a{n}", "b"): str(n) for n in range(300)}).values()
        store.add((each, 0, Packed("[]", b"log")) for each in ids)
        for _ in range(40):
            store.finish_run(store.begin_run({}), dict.fromkeys(ids, 1), [])
    assert "lost" not in repair(tmp_path / FILE, VERSION)
