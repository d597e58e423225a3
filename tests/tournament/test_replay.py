import re

import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch
from support.runs import GAMBLER, start, write, write_roads

pytestmark = pytest.mark.usefixtures("shared_server")


def run(out, entrants, game=None, **options):
    tournament = outbid.Tournament(
        game or DollarAuction(), entrants, rounds=30, repetitions=2, **options
    )
    return tournament, tournament.run(out, workers=1)


def test_the_command_shows_a_submission_s_bids_from_another_folder(tmp_path):
    write(tmp_path / "agents", mine="def bid(view):\n    return view.round + 1\n")
    never = outbid.entrant("fixed", strategy="never")
    run(tmp_path / "out", [*outbid.submissions(tmp_path / "agents"), never])
    shown, said = start(
        tmp_path / "agents", "replay", "../out", "mine", "fixed", "--rounds=7-8"
    ).communicate()
    assert not said
    assert [line for line in shown.splitlines() if "Round" in line] == [
        "Round 7 of 30",
        "Round 8 of 30",
    ]
    assert "mine bids 7" in shown
    assert "mine bids 8" in shown


def test_each_repetition_of_a_random_match_is_played_as_it_was(tmp_path):
    _, results = run(tmp_path / "out", [*write(tmp_path, gambler=GAMBLER), "elp"])
    story = outbid.replay(results, "gambler", "elp", repetition=1, rounds=range(30, 31))
    bids = [int(word) for line in story[30] for word in re.findall(r"bids (\d+)", line)]
    stored = results.samples("elp", "gambler", repetition=1)[30]
    assert bids == [bid for _, bid in stored.moves if isinstance(bid, int)]


def test_a_network_match_is_replayed_until_its_file_changes(tmp_path):
    _, results = run(tmp_path / "out", ["exp3", "random"], Congestion(**write_roads(tmp_path)))
    assert list(outbid.replay(results, "exp3", "random", rounds=range(29, 99))) == [29, 30]
    write_roads(tmp_path, slope=2)
    with pytest.raises(outbid.InputError, match="has changed"):
        outbid.replay(results, "exp3", "random")


def test_built_ins_that_play_differently_are_put_down_to_the_machine(tmp_path, monkeypatch):
    _, results = run(tmp_path, ["elp", "random"])
    monkeypatch.setattr("outbid.tournament.replaying.has_payoffs", lambda *_: False)
    with pytest.raises(outbid.InputError, match="another kind of processor"):
        outbid.replay(results, "elp", "random")
    results.setup.versions["platform"] = "darwin arm64"
    with pytest.raises(outbid.InputError, match="played with platform darwin arm64, not"):
        outbid.replay(results, "elp", "random")


def test_other_line_ends_are_the_same_code(tmp_path):
    files = write(tmp_path, mine="import rule\nbid = rule.bid\n", rule=GAMBLER)
    run(tmp_path / "out", [files[0], "elp"], record=False)
    for file in files:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    _, results = run(tmp_path / "out", [files[0], "elp"], record=False)
    assert results.played == 0


def test_a_match_that_the_seed_does_not_fix_is_refused(tmp_path):
    def bid(view):
        return None if view.theirs else 1 + (tmp_path / "later").exists()

    tournament, results = run(
        tmp_path, [bid, outbid.entrant("fixed", strategy="never")], record=False
    )
    with pytest.raises(outbid.InputError, match="tournament="):
        outbid.replay(results, "bid", "fixed")
    (tmp_path / "later").touch()
    with pytest.raises(outbid.InputError, match="played differently"):
        outbid.replay(results, "bid", "fixed", tournament=tournament)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (("elp", "oneil"), {}, "oneill"),
        (("elp", "elp"), {}, "no match that counts"),
        (("elp", "oneill"), {"repetition": 2}, "0 to 1"),
        (("elp", "oneill"), {"rounds": range(31, 32)}, "rounds 1 to 30"),
    ],
)
def test_a_match_that_is_not_there_is_bad_input(names, options, message):
    with pytest.raises(outbid.InputError, match=message):
        outbid.replay(run(None, ["elp", "oneill"])[1], *names, **options)


def test_an_earlier_version_s_match_is_replayed_if_it_still_comes_out_the_same(
    tmp_path, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(AuctionMatch, "behaviour", AuctionMatch.behaviour - 1)
        _, same = run(tmp_path / "same", ["elp", "random"])
        earlier.setattr("outbid.tournament.match.match_seeds", lambda *_: (1, [2, 3]))
        _, other = run(tmp_path / "other", ["elp", "random"])
    assert list(outbid.replay(same, "elp", "random")) == list(range(1, 21))
    with pytest.raises(outbid.InputError, match="an earlier version of Outbid played it"):
        outbid.replay(other, "elp", "random")
    assert run(tmp_path / "same", ["elp", "random"])[1].played == 2
