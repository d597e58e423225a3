"""More bidders, purses, unequal budgets and noise, against plain Python."""

import collections
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from outbid import InputError, Tournament, entrant
from outbid.agents import ELP, Escalator, Fixed, Malicious, ONeill, PacedELP, Random
from outbid.scenarios import DollarAuction
from outbid.tournament import AuctionMatch
from support import brute_force
from support import plain_auction as plain

SMALL = {"stake": 4, "budget": 6}
VARIANTS = {
    "top two": {"bidders": 3},
    "all pay": {"bidders": 4, "payment": "all"},
    "purse": {"purse": 60},
    "unequal": {"budgets": (4, 6)},
    "noise": {"noise": 0.1},
    "all at once": {"budgets": (6, 3, 5), "purse": 90, "noise": 0.05},
}
each_variant = pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)


def chosen(match):
    return [each.arms.strategies[each.fleet.chosen[0]] for each in match.players]


def creeper(view):
    return view.theirs + 1 if view.rng.random() < 0.7 else None


def budgets_of(match):
    """The entrants take the budgets in the order of their names, and move on by one each time."""
    names, budgets = [each.name for each in match.players], match.game.budgets
    if not budgets:
        return [match.game.budget] * len(names)
    return [budgets[(sorted(names).index(n) + match.repetition) % len(names)] for n in names]


@settings(max_examples=60)
@given(st.data())
def test_any_tables_play_as_in_plain_python(data):
    budgets = data.draw(st.lists(st.integers(1, 6), min_size=2, max_size=4))
    game = DollarAuction(
        stake=data.draw(st.integers(2, 6)),
        budgets=data.draw(st.sampled_from([budgets, [max(budgets)] * len(budgets)])),
        payment=data.draw(st.sampled_from(["top-two", "all"])),
        purse=data.draw(st.none() | st.integers(1, 30)),
    )
    seats, spites = range(game.bidders), [0.3, 0, 1, 0][: game.bidders]
    tables = [data.draw(brute_force.tables(budget)) for budget in game.budgets]
    line_up = [Fixed(name=f"p{n}", strategy=tables[n], spite=spites[n]) for n in seats]
    match, purses = AuctionMatch(game, line_up, 12), [game.purse or 1_000] * game.bidders
    strategies, rows = list(map(brute_force.as_function, tables)), []
    while match.running:
        trace = match.advance(1).auction
        orders = (each for each in itertools.permutations(seats) if each[0] == trace.starter)
        possible = [plain.hold(strategies, order, game.budgets, purses) for order in orders]
        bids = list(trace.bids)
        assert (trace.moves, bids) in possible
        assert list(trace.profits) == plain.profits(game, bids)
        purses = np.subtract(purses, plain.payments(game, bids)).tolist()
        assert min(purses) >= 0
        utilities = [plain.utility(game, bids, n, spites[n]) for n in seats]
        wins = [0 < bid == max(bids) for bid in bids]
        rows.append([trace.profits, utilities, wins, [sum(plain.payments(game, bids))] * len(bids)])
    logged = [match.log().seats[name] for name in ("payoff", "utility", "wins", "revenue")]
    np.testing.assert_allclose(logged, np.mean(rows, axis=0), atol=1e-9)


@pytest.mark.parametrize(("payment", "profits"), [("top-two", [-2, 0, 1]), ("all", [-2, -1, 1])])
def test_the_third_highest_bid_is_paid_only_if_all_pay(payment, profits):
    line_up = [Fixed(name=f"p{n}", strategy=f"ladder({n},1,{n})") for n in (1, 2, 3)]
    match = AuctionMatch(DollarAuction(**SMALL, bidders=3, payment=payment), line_up, 200)
    traces = (match.advance(1).auction for _ in range(200))
    assert sorted(next(each for each in traces if each.bids == (1, 2, 3)).profits) == profits


@pytest.mark.parametrize("bidders", [3, 4])
def test_every_order_of_play_is_as_likely(bidders):
    line_up = [Fixed(name=f"p{n}", strategy="never") for n in range(bidders)]
    match = AuctionMatch(DollarAuction(bidders=bidders), line_up, 2_400)
    seen = collections.Counter(match.advance(1).auction.players for _ in range(2_400))
    assert set(seen) == set(itertools.permutations(range(bidders)))
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


@each_variant
def test_a_function_sees_its_own_side_of_the_match(variant):
    game, views = DollarAuction(**SMALL, **variant), []

    def watcher(view):
        views.append((view, view.purse, view.started))
        return creeper(view)

    line_up = ["escalator", watcher, "random", "elp"][: game.bidders]
    match, pasts, purse = AuctionMatch(game, line_up, 80), [], game.purse
    for _ in range(80):
        asked, trace = len(views), match.advance(1).auction
        for view, left, started in views[asked:]:
            assert (left, started) == (purse, trace.starter == 1)
            assert (view.bidders, view.budget) == (game.bidders, budgets_of(match)[1])
        first, mine, *others = bids = list(trace.bids)
        best, profit = max([first, *others]), plain.profits(game, bids)[1]
        pasts.append((mine, best, mine > best, profit, trace.starter == 1))
        purse = purse and purse - plain.payments(game, bids)[1]
    assert list(views[-1][0].history) == pasts


@pytest.mark.parametrize("variant", [{}, {"noise": 0.2}, {"bidders": 3, "payment": "all"}])
def test_nobody_pays_more_than_the_purse(variant):
    game = DollarAuction(purse=137, **variant)
    for agent in [ELP(), PacedELP(), Escalator(), Fixed(strategy="allin"), creeper]:
        match = AuctionMatch(game, [agent, Malicious(), ONeill()][: game.bidders], 400)
        seats = match.advance().log().seats
        paid = ((game.stake * seats["wins"] - seats["payoff"]) * 400).round()
        assert 137 - game.budget < paid[0] <= paid.max() <= 137


def mean_payoffs(game, line_up):
    matches = (AuctionMatch(game, line_up, 10_000, repetition=n) for n in range(8))
    return np.mean([match.advance().payoffs() for match in matches], axis=0)


@pytest.mark.parametrize("rival", ["elp", "threshold-elp", "oneill", "escalator"])
def test_pacing_pays_when_money_binds(rival):
    game, rival = DollarAuction(purse=5_000), entrant(rival, name="rival")
    assert mean_payoffs(game, ["paced-elp", rival])[0] > mean_payoffs(game, ["elp", rival])[0]


def test_without_a_purse_the_paced_learner_is_elp():
    paced, unpaced = ([kind(name="me"), "escalator"] for kind in (PacedELP, ELP))
    assert (mean_payoffs(DollarAuction(), paced) == mean_payoffs(DollarAuction(), unpaced)).all()


def best_reply(game, spite, rivals, budgets, starts):
    """The value of the best reply to a mix, which learns from each of its answers."""

    def end(mine, theirs, mix):
        return sum(mix.values()) * brute_force.utility(game, spite, mine, theirs)

    def mine_to_move(mine, theirs, mix, opening):
        stop = theirs_to_move(0, 0, mix, False) if opening else end(mine, theirs, mix)
        raises = range(theirs + 1, budgets[0] + 1)
        return max([stop, *(theirs_to_move(bid, theirs, mix, False) for bid in raises)])

    def theirs_to_move(mine, theirs, mix, opening):
        groups = collections.defaultdict(dict)
        for strategy, weight in mix.items():
            groups[strategy(theirs, mine) if mine < budgets[1] else mine][strategy] = weight
        return sum(
            mine_to_move(mine, bid, rest, False)
            if bid > mine or opening
            else end(mine, theirs, rest)
            for bid, rest in groups.items()
        )

    return (mine_to_move if starts else theirs_to_move)(0, 0, rivals, True)


@pytest.mark.parametrize("budgets", [(7, 4), (2, 6)])
@pytest.mark.parametrize("repetition", [0, 1])
def test_unequal_budgets_are_measured_exactly(budgets, repetition):
    game, spites = DollarAuction(stake=4, budgets=budgets), (0.3, 0)
    match = AuctionMatch(game, [Random(spite=0.3), ELP()], 150, repetition=repetition)
    rounds = [(match.advance(1).auction, chosen(match)) for _ in range(150)]
    held, gap, exploitability, regrets = budgets_of(match), 0, 0, []
    for me, player in enumerate(match.players):
        assert max(arm(0, 0) for arm in player.arms.strategies) == held[me]
        limits, spite = (held[me], held[1 - me]), spites[me]

        def worth(arm, rival, starts, limits=limits, spite=spite):
            bids = plain.hold([arm, rival], (0, 1) if starts else (1, 0), limits)[1]
            return plain.utility(game, bids, 0, spite)

        met = collections.Counter((arms[1 - me], trace.starter == me) for trace, arms in rounds)
        rivals = collections.Counter(arms[1 - me] for _, arms in rounds)
        values, hindsight = {}, []
        for arm in player.arms.strategies:
            values[arm] = sum(n * worth(arm, r, s) for r, n in rivals.items() for s in (0, 1)) / 300
            hindsight.append(sum(n * worth(arm, *each) for each, n in met.items()) / 150)
        staying = np.mean([values[arms[me]] for _, arms in rounds])
        gap += max(values.values()) - staying
        exploitability += sum(best_reply(game, spite, rivals, limits, s) for s in (0, 1)) / 300
        exploitability -= staying
        earned = np.mean([plain.utility(game, trace.bids, me, spite) for trace, _ in rounds])
        regrets.append(max(hindsight) - earned)
    log = match.log()
    assert log.curves["nash_gap"][-1] == pytest.approx(gap)
    assert log.curves["exploitability"][-1] == pytest.approx(exploitability)
    assert log.seats["regret"] == pytest.approx(regrets)


@pytest.mark.parametrize("repetition", [0, 1])
def test_a_function_with_an_unequal_budget_is_measured_as_its_strategy_is(repetition):
    game, curves = DollarAuction(stake=4, budgets=(7, 3)), []
    for agent in (lambda view: view.theirs + 1, Fixed(strategy=lambda mine, theirs: theirs + 1)):
        line_up = [Random(), entrant(agent, name="steady")]
        curves.append(AuctionMatch(game, line_up, 20_000, repetition=repetition).advance().log())
    estimated, exact = (each.curves for each in curves)
    assert curves[0].seats["payoff"] == pytest.approx(curves[1].seats["payoff"])
    assert (estimated["estimated"][-1], exact["estimated"][-1]) == (True, False)
    for name in ("nash_gap", "exploitability"):
        assert estimated[name][-1] == pytest.approx(exact[name][-1], abs=0.1)


@pytest.mark.parametrize("bidders", [2, 3])
@pytest.mark.parametrize("by_bid", [False, True])
def test_noise_gives_the_payoffs_that_enumeration_does(bidders, by_bid):
    game = DollarAuction(**SMALL, bidders=bidders, noise=0.2)
    strategies = [game.strategy(each) for each in ["ladder(1,1,4)", "oneill", "never"][:bidders]]
    line_up = [Fixed(name=f"p{n}", strategy=each) for n, each in enumerate(strategies)]
    if by_bid:
        line_up[0] = lambda view: strategies[0](view.mine, view.theirs)
    mixes = [{each: 1} for each in strategies]
    expected = [plain.expected_utility(game, mixes, seat) for seat in range(bidders)]
    assert AuctionMatch(game, line_up, 30_000).advance().payoffs() == pytest.approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize(
    "variant", [{"bidders": 3}, {"bidders": 3, "payment": "all"}, {"noise": 0.1}], ids=str
)
def test_the_sampled_gap_is_near_the_enumerated_one(variant):
    game, spites = DollarAuction(**SMALL, **variant), (0, 0.5, 0)
    arms = ["never", "oneill", "ladder(1,1,5)", "allin"]
    line_up = [Random(name=f"p{n}", arms=arms, spite=spites[n]) for n in range(game.bidders)]
    match = AuctionMatch(game, line_up, 600)
    played = [chosen(match.advance(1)) for _ in range(600)]
    mixes = [{a: each.count(a) / 600 for a in set(each)} for each in zip(*played, strict=True)]
    gap = 0
    for seat, mix in enumerate(mixes):
        trials = {arm: [*mixes[:seat], {arm: 1}, *mixes[seat + 1 :]] for arm in mix}
        values = {a: plain.expected_utility(game, t, seat, spites[seat]) for a, t in trials.items()}
        gap += max(values.values()) - sum(mix[arm] * values[arm] for arm in mix)
    log = match.log()
    assert log.curves["nash_gap"][-1] == pytest.approx(gap, rel=0.1)
    assert log.curves["estimated"].all()
    assert np.isnan([log.curves["exploitability"][-1], *log.seats["regret"]]).all()


def test_a_sampled_gap_has_the_mean_and_error_of_the_matches_that_it_is_measured_in():
    game, line_up = DollarAuction(**SMALL, noise=0.1), [ELP(), Random()]
    last = Tournament(game, line_up, rounds=50, repetitions=30).run(workers=1).convergence.iloc[-1]
    gaps = [
        AuctionMatch(game, line_up, 50, repetition=each).advance().log().curves["nash_gap"][-1]
        for each in (0, 1, 2, 25)
    ]
    assert last["nash_gap_matches"] == 4
    assert last["nash_gap"] == pytest.approx(np.mean(gaps))
    assert last["nash_gap_error"] == pytest.approx(stats.sem(gaps))


@each_variant
def test_neither_stepping_nor_the_order_of_seats_changes_a_match(variant):
    game = DollarAuction(**SMALL, **variant)
    for line_up in (
        [PacedELP(), Escalator(), Malicious(), creeper][: game.bidders],
        [ELP(oracle=0.3), Malicious(oracle=0.5, tuning="paper"), Random(), ONeill()][
            : game.bidders
        ],
    ):
        whole = AuctionMatch(game, line_up, 60, repetition=1).advance().log()
        stepped = AuctionMatch(game, line_up, 60, repetition=1)
        while stepped.running:
            stepped.step()
        np.testing.assert_equal(tuple(stepped.log()), tuple(whole))
        turned = AuctionMatch(game, line_up[::-1], 60, repetition=1).advance().log()
        np.testing.assert_equal({k: v[::-1] for k, v in turned.seats.items()}, whole.seats)
        np.testing.assert_equal(turned.curves, whole.curves)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bidders": 1}, "bidders.*2"),
        ({"bidders": 101}, "bidders.*100"),
        ({"payment": "everyone"}, "payment.*top-two"),
        ({"purse": 0}, "purse.*1"),
        ({"noise": 1.5}, "noise.*1"),
        ({"budgets": [50]}, "one number for each of the 2 bidders"),
        ({"budgets": []}, "one number for each of the 2 bidders"),
        ({"budgets": [50, 30], "bidders": 3}, "one number for each of the 3 bidders"),
        ({"budgets": [50, 30], "budget": 40}, "not both"),
        ({"budgets": [50, 0]}, "budgets.*1"),
        ({"budgets": [50, 9_000]}, "budgets.*5,?000"),
        ({"budgets": 50}, "budgets should be a list"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        DollarAuction(**given)
