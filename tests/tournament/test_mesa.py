"""Mesa's own tools, on whichever version is installed."""

import mesa
import pandas as pd
import pytest

from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch, CongestionMatch

LINE_UP = ["elp", "escalator"]


@pytest.mark.parametrize("period", [-1, 1])
def test_batch_run_plays_each_game_and_its_rows_agree(period):
    games = [DollarAuction(stake=9), DollarAuction(stake=13)]
    parameters = {"game": games, "entrants": [LINE_UP], "rounds": 6, "seed": None}
    options = {"data_collection_period": period, "display_progress": False}
    table = pd.DataFrame(mesa.batch_run(AuctionMatch, parameters, **options))
    assert len(table) == 2 * 2 * (6 if period == 1 else 1)
    assert table["round"].max() == 6
    for row in table.itertuples():
        seat = LINE_UP.index(row.name)
        assert row.bid == max([0, *(b for who, b in row.moves if who == seat and type(b) is int)])


def test_batch_run_takes_one_game_as_one_value():
    parameters = {"game": Congestion(network="pigou"), "entrants": [["random"]], "rounds": 3}
    (row,) = mesa.batch_run(CongestionMatch, parameters, display_progress=False)
    assert (row["round"], row["name"]) == (3, "random")


def test_without_a_seed_matches_differ():
    payoffs = [AuctionMatch(DollarAuction(), LINE_UP, 999, None).advance().payoffs() for _ in "abc"]
    assert len({tuple(each) for each in payoffs}) > 1


def test_advance_moves_mesa_s_clock_and_step_carries_on_from_there():
    match = AuctionMatch(DollarAuction(), LINE_UP, 1_000)
    collector = mesa.DataCollector(agent_reporters={"payoff": "payoff"})
    for _ in range(3):
        collector.collect(match.advance(100))
    steps = collector.get_agent_vars_dataframe().index.get_level_values("Step")
    assert steps.tolist() == [100, 100, 200, 200, 300, 300]
    for expected in (301, 302):
        match.step()
        assert match.round == match.steps == getattr(match, "time", expected) == expected
    match.advance(1).step()
    assert match.datacollector.get_model_vars_dataframe()["round"].tolist() == [301, 302, 304]


def test_the_collector_s_rows_are_those_of_the_last_auction():
    match = AuctionMatch(DollarAuction(bidders=3, purse=300), [*LINE_UP, "random"], 40)
    while match.running:
        match.step()
        rows = match.datacollector.get_agent_vars_dataframe().tail(3)
        assert tuple(rows["bid"]) == match.auction.bids
        assert tuple(rows["profit"]) == match.auction.profits
        assert rows["payoff"].tolist() == match.payoffs().tolist()


def test_to_remove_a_player_ends_the_match():
    match = AuctionMatch(DollarAuction(), LINE_UP, 100).advance(10)
    match.players[0].remove()
    match.advance(5).step()
    assert (match.round, match.running, len(match.agents)) == (10, False, 1)
