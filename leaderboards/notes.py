"""The sentences under a board: what it shows, and how far to trust it."""

from collections.abc import Iterator

from ..core.errors import first_few
from ..tournament.link_flows import links_kept
from .board import Board
from .sheets import listed
from .standings import Standings

_SHOWN = 3
_MOST_BIDS = 2_000_000


def on_leaderboard(board: Board) -> list[str]:
    parts = _meaning, omissions, doubts, _cautions, _dissent, _following, _dependence, _traffic
    return [*(note for part in parts for note in part(board)), *board.results.setup.notes]


def has_too_many_bids(board: Board) -> bool:
    """Whether bids.csv would be a burden that nobody asked for."""
    asked = board.results.setup.options.get("record")
    return not asked and board.results.recorded_moves > _MOST_BIDS


def omissions(board: Standings) -> Iterator[str]:
    if board.without:
        yield f"Left out, with all their matches: {listed(board.without)}."


def doubts(board: Standings) -> Iterator[str]:
    """How far the order can be trusted."""
    if not board.rank_by.is_mean:
        yield "That rating has no interval, so close places may be down to chance."
    elif board.ranked["low"].isna().any():
        yield "One repetition gives no interval, so the order may be down to chance."
    elif not board.ranked["rank"].dropna().is_unique:
        yield "Entrants that the data can't separate share a rank, marked =."


def _meaning(board: Board) -> Iterator[str]:
    yield f"The score is the mean {board.results.setup.unit}, averaged over opponents."
    if (by := board.rank_by).column != "score":
        yield f"The ranking is by {by.title.lower() if by.is_mean else by.title}: {by.meaning}."


def _cautions(board: Board) -> Iterator[str]:
    results, ranked = board.results, board.ranked
    options, (looks, _, share) = results.setup.options, results.design
    if share < 1:
        yield (
            f"Only {len(results.line_ups):,} line-ups were drawn, {share:.2g} of all, and "
            "the intervals allow for that. Raise `line_ups` to play more."
        )
    if 1 < options["repetitions"] < 20 and (ranked["high"] > ranked["low"]).any():
        yield (
            "Learners now and then lock into a rare outcome. So few repetitions can miss that, "
            "which makes intervals too narrow."
        )
    if options.get("illegal_moves") == "pass":
        forgiven = ranked[ranked["forgiven"] > 0].sort_values("forgiven", ascending=False)
        rows = forgiven.to_dict("records")
        counts = [f"{e['entrant']} ({e['forgiven']:,} in {e['calls']:,} calls)" for e in rows]
        whose = f": {listed(counts)}" if counts else ""
        yield f"Illegal moves counted as passes{whose}. `outbid check` finds them."
    if has_too_many_bids(board):
        yield f"`outbid report --bids` writes the {results.recorded_moves:,} moves to bids.csv."
    if not board.is_rated:
        yield "Few pairs met, so the ratings, such as Elo, are left out. --all-views adds them."
    if looks > 1:
        yield f"The intervals allow for up to {looks} looks at the results."


def _dissent(board: Board) -> Iterator[str]:
    first = board.leaders.get(board.rank_by.name, [])
    others: dict[str, list[str]] = {}
    shown = {each.name for each in board.shown_measures if each.is_mean or board.all_views}
    for name, leaders in board.leaders.items():
        if first and name in shown and set(leaders).isdisjoint(first):
            others.setdefault(listed(leaders), []).append(name)
    if others:
        rivals = "; ".join(f"{who} by {listed(views)}" for who, views in others.items())
        yield f"Other views disagree on who is first: {rivals}."


def _following(board: Board) -> Iterator[str]:
    """Why an entrant that has far less regret than the first scores less."""
    ranked = board.ranked.dropna(subset="regret")
    if board.rank_by.column != "score" or board.results.setup.network or len(ranked) < 2:
        return
    first, learner = ranked.iloc[0], ranked.iloc[ranked["regret"].argmin()]
    lead = first["score"] - learner["score"]
    if 0 < lead < first["regret"] - 2 * abs(learner["regret"]):
        yield (
            f"{learner['entrant']} has far less regret than {first['entrant']}, yet a lower score. "
            "Regret takes the opponents' play as given, but a learner backs down from one that "
            "keeps raising, even by mistake."
        )


def _dependence(board: Board) -> Iterator[str]:
    if changes := board.leaders_without:
        cases = [f"without {name}, {leader} leads" for name, leader in changes]
        yield f"First place depends on the field: {first_few(cases, _SHOWN, '; ')}."


def _traffic(board: Board) -> Iterator[str]:
    if not (facts := board.results.setup.network):
        return
    if absent := board.results.setup.absent:
        yield f"With no share of the demand, and so no score: {listed(absent)}."
    if shares := board.results.setup.scenario.get("shares"):
        parts = [f"{name} {100 * share:.4g}%" for name, share in shares.items() if share]
        rest = " The others split the rest." * (len(shares) < len(board.results.setup.entrants))
        scaled = " Those who are left make up for the disqualified." * bool(len(board.faults))
        yield f"Shares of the demand: {listed(parts or ['none'])}.{rest}{scaled}"
    if told := [name for name in board.ranked["entrant"] if name in board.results.setup.told]:
        yield f"Told the equilibrium, which the others must learn: {listed(told)}."
    links = len(facts.map.tails)
    if len(board.line_ups) == 1:
        last = board.counted(board.results.convergence).dropna(subset="mean_cost").iloc[-1]
        trip = f"cost {last['mean_cost']:,.3f}"
        if last.get("revenue"):
            toll = last["mean_cost"] - last["mean_time"]
            trip = f"paid {toll:,.3f} in tolls and took {last['mean_time']:,.3f}"
        settled = facts.reference_times(last["round"])["Equilibrium"]
        since = max(
            (each.first for each in facts.periods if each.first <= last["round"]), default=1
        )
        window = (
            f"From round {since:,} on,"
            if since > 0.9 * last["round"] + 1
            else "In the last tenth of play"
        )
        yield f"{window} a trip {trip}, against {settled:,.3f} at the equilibrium."
        yield f"The relative gap, 0 at the equilibrium, ended at {last['relative_gap']:.2%}."
    elif (kept := links_kept(len(board.results.line_ups))) < links:
        yield f"flows.csv has the {kept:,} busiest of the {links:,} links."
