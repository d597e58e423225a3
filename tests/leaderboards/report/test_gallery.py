import math
import sys
from typing import ClassVar

import numpy as np
import pytest
from scipy import stats

import outbid
from outbid.cli import main
from outbid.leaderboards.report import Gallery, page
from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.congestion.readers.resources import resource_game
from outbid.tournament.auction_match import AuctionMatch
from outbid.tournament.match import Match, MatchLog


def series(chart):
    return dict(zip(chart.spec["params"][0]["value"], chart.spec["data"]["values"], strict=True))


def test_a_regret_band_is_students_interval_over_the_matches(auction):
    rows = auction.payoffs.query("entrant == 'elp' and opponent == 'oneill'")["regret"]
    line = series(auction.chart("regret", "oneill", "elp"))["elp"]
    high = stats.ttest_1samp(rows, 0).confidence_interval().high
    assert [line["value"][-1], line["high"][-1]] == pytest.approx([rows.mean(), high], rel=1e-4)


def test_the_fields_curves_are_means_over_line_ups_and_mark_estimates(auction):
    last = auction.results.convergence.groupby("lineup")["nash_gap"].last()
    assert len(last.filter(like="elp")) == 2
    line = series(auction.chart("nash-gap"))["elp (estimated)"]
    assert line["value"][-1] == pytest.approx(last.filter(like="elp").mean())
    assert list(series(auction.chart("nash-gap", "elp", "oneill"))) == ["Nash gap", "1/√T slope"]


def test_the_fields_band_is_welchs_over_two_line_ups(play):
    board = play(DollarAuction(), ["elp", "exp3", "random"])
    own = board.payoffs[board.payoffs["entrant"] == "elp"]
    first, second = (rows for _, rows in own.groupby("opponent")["regret"])
    doubled = stats.ttest_ind(first, -second, equal_var=False).confidence_interval()
    line = series(board.chart("regret"))["elp"]
    assert line["high"][-1] == pytest.approx(doubled.high / 2, rel=1e-4)


def test_corollary_3_is_drawn_for_the_papers_tuning_alone(play):
    paper = outbid.entrant("elp", name="paper", tuning="paper")
    drawn = series(play(DollarAuction(), [paper, "elp"], rounds=1000).chart("regret"))
    assert [name for name in drawn if "Corollary" in name] == ["Corollary 3: paper"]
    # For 26 arms and α = 9, in rewards that span budget + stake − 2.
    assert drawn["Corollary 3: paper"]["value"][-1] == pytest.approx(3084.43988 * 68 / 1000)
    slope = drawn["1/√T slope"]["value"]
    assert slope[0] / slope[-1] == pytest.approx(math.sqrt(1000))


def test_arms_are_shares_of_the_rounds_since_the_column_before(auction):
    chart = auction.chart("arms", "elp", "oneill")
    arms = chart.spec["params"][0]["value"]
    shares = np.reshape(chart.spec["data"]["values"][0]["value"], (len(arms), -1))
    assert shares.sum(axis=0) == pytest.approx(1, abs=1e-3)
    mixes = auction.results.arm_mixes("elp", "oneill").set_index(["arm", "round"])["share"]
    assert shares[0, -1] == pytest.approx(2 * mixes[arms[0], 200] - mixes[arms[0], 100], abs=1e-4)


def test_a_staircase_climbs_through_each_bidders_own_bids(play):
    ladders = {"a": "ladder(1,1,6)", "b": "ladder(1,2,9)"}
    entrants = [outbid.entrant("fixed", name=name, strategy=s) for name, s in ladders.items()]
    board = play(DollarAuction(), entrants)
    trace = board.results.samples("a", "b")[50]
    for seat, line in enumerate(board.chart("last-auction").spec["data"]["values"][:2]):
        bids = {bid for who, bid in trace.moves if who == seat and isinstance(bid, int)}
        assert set(line["value"]) == {0, *bids}
        assert line["value"][-1] == trace.bids[seat] > 0


def test_an_entrant_keeps_its_colour_on_any_board(auction):
    other = outbid.Leaderboard(auction.results, "regret", without=["elp"])
    assert Gallery(other).styles == Gallery(auction).styles
    with pytest.raises(outbid.InputError, match="elp is left out"):
        other.chart("regret", "elp", "oneill")


def test_a_network_shows_its_cost_beside_the_equilibriums_and_all_its_trips(network):
    assert series(network.chart("cost"))["Equilibrium"]["value"][0] == pytest.approx(80)
    spec = network.chart("map").spec
    links, start = spec["layer"][0]["data"]["values"][0], spec["params"][0]["value"].index("start")
    leaving = np.array(links["load"])[np.array(links["tail"]) == start]
    assert leaving.sum() == pytest.approx(4000, rel=1e-4)


def test_a_game_of_resources_has_loads_in_place_of_a_map(play):
    game = Congestion(network=resource_game([[0, 1], [0, 1], [1, 1]], [[0, 1], [2]], 10))
    assert "Equilibrium" in play(game, ["elp", "exp3"]).chart("map").svg()


def test_a_game_that_logs_only_the_common_fields_has_a_report(play, monkeypatch):
    monkeypatch.setattr(Match, "_models", dict(Match._models))

    class Sparse(DollarAuction):
        table: ClassVar[str] = "sparse"

    class SparseMatch(AuctionMatch, plays=Sparse):
        def log(self):
            seats, curves, *_ = super().log()
            gap = np.append(curves["nash_gap"][:-1], np.nan)
            common = {name: seats[name] for name in ("payoff", "utility", "regret")}
            return MatchLog(common, {"nash_gap": gap}, {}, {})

    board = play(Sparse(), ["elp", "oneill", "exp3"])
    assert list(Gallery(board).overview()) == ["scores", "payoffs", "nash-gap"]
    assert series(board.chart("nash-gap"))["elp"]["value"][-1] is None
    assert "oneill" in page.page(board)
    with pytest.raises(outbid.InputError, match="has no chart 'arms'; it has nash-gap"):
        board.chart("arms")


def test_a_notebook_shows_names_as_text(play):
    board = play(DollarAuction(), [outbid.entrant("elp", name="<u>$x$"), "oneill"])
    for shown in (board._repr_html_(), board.results._repr_html_()):
        assert "&lt;u&gt;$x$" in shown
        assert "<u>" not in shown


def test_the_command_saves_every_chart(auction, tmp_path, monkeypatch):
    folder = str(auction.results.folder)
    arguments = ["outbid", "report", folder, "--out", str(tmp_path), "--charts", "svg"]
    monkeypatch.setattr(sys, "argv", arguments)
    with pytest.raises(SystemExit) as stop:
        main()
    assert not stop.value.code
    assert (tmp_path / "charts/scores.svg").read_text("utf-8") == auction.chart("scores").svg()
    (pair,) = (tmp_path / "charts").glob("*-elp-vs-oneill")
    auctions = {f"{when}-auction" for when in ("first", "early", "last")}
    assert {each.stem for each in pair.iterdir()} == {"nash-gap", "regret", "arms-elp", *auctions}
