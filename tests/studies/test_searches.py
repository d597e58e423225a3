import json

import pytest

import outbid
from outbid import InputError, Tournament, entrant
from outbid.scenarios import DollarAuction
from outbid.studies.tuning import Range

pytestmark = pytest.mark.usefixtures("shared_server")

SMALL = DollarAuction(stake=12, budget=20)


def one_bid(view):
    return None if view.theirs == 5 else view.theirs + 1


def one_reply(view):
    return None if (view.mine, view.theirs) == (3, 7) else max(view.theirs + 1, 3)


def password(view):
    if view.theirs == 17 and not view.mine:
        view.memory["open"] = True
    return None if view.memory else view.budget


def test_the_exploit_of_elp_is_a_threat_that_holds_as_an_entrant():
    found = outbid.exploit("elp", workers=1)
    assert found.high > found.payoff > found.low > 0.85 * 19 > 0 > found.target_payoff
    table = json.loads(found.to_json())["entrant"]
    rival = entrant(table.pop("agent"), **table)
    seats = Tournament(DollarAuction(), ["elp", rival], repetitions=5).run(workers=1).seats
    assert seats.groupby("entrant")["payoff"].mean()["exploiter"] == pytest.approx(
        found.payoff, 0.02
    )


@pytest.mark.parametrize(
    ("target", "least", "words"),
    [(one_bid, 7, "bids 5 if it can"), (one_reply, 5, "tops any bid by 4"), (password, 10, "then")],
)
def test_a_hole_that_one_bid_opens_is_found(target, least, words):
    found = outbid.exploit(target, SMALL, rounds=600, repetitions=4, workers=1)
    assert found.payoff >= least
    assert words in found.description


def test_a_table_of_replies_amends_its_strategy():
    strategy = SMALL.strategy("Replies( 0:4, 5:5, 6:30, ladder(1,2,9) )")
    assert [strategy(0, theirs) for theirs in range(9)] == [4, 3, 4, 5, 6, 5, 6, 9, 8]
    with pytest.raises(InputError, match="write the strategy"):
        SMALL.strategy("replies(4)")


def test_tuning_finds_the_least_opening_that_wins_and_reports_on_other_seeds():
    def opener(view, opening=11, style="bold"):
        return opening if view.theirs < opening and style == "bold" else None

    field = Tournament(SMALL, [entrant("fixed", strategy="ladder(1,1,4)"), "oneill"], rounds=50)
    ranges = {"opening": (1, 11), "style": ["shy", "bold"]}
    found = outbid.tune(opener, ranges, field, repetitions=4, workers=1)
    scores = found.trials.set_index(["opening", "style"])["score"]
    assert tuple(found.settings.values()) == scores.idxmax() == (4, "bold")
    assert found.score > found.own_score


@pytest.mark.parametrize(
    ("ranges", "cause"),
    [
        ({"oracle": (0, 2)}, "less than or equal to 1"),
        ({"rate": (0, 1)}, "unknown key"),
        ({"oracle": (1, 0)}, "a least and"),
    ],
)
def test_a_bad_range_is_refused(ranges, cause):
    with pytest.raises(InputError, match=cause):
        outbid.tune("elp", ranges)


@pytest.mark.parametrize(("low", "high"), [(0.9995, 0.99999), (1e-6, 10), (-3.00001, 0), (0, 1)])
def test_a_range_gives_distinct_values_within_its_bounds(low, high):
    values = {Range(low, high, False).at(step / 100) for step in range(101)}
    assert len(values) == 101
    assert low <= min(values) < max(values) <= high
