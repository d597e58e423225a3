"""The sentences under a board: what it shows, and how far to trust it."""

from collections.abc import Iterator

from ..tournament.link_flows import links_kept
from .board import Board
from .sheets import listed
from .standings import Standings


def on_leaderboard(board: Board) -> list[str]:
    parts = _meaning, omissions, doubts, _cautions, _dissent, _traffic
    return [*(note for part in parts for note in part(board)), *board.results.setup.notes]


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
        yield "Illegal moves counted as passes. `outbid check` finds them."
    if looks > 1:
        yield f"The intervals allow for up to {looks} looks at the results."


def _dissent(board: Board) -> Iterator[str]:
    first = board.leaders.get(board.rank_by.name, [])
    others: dict[str, list[str]] = {}
    for name, leaders in board.leaders.items():
        if set(leaders).isdisjoint(first):
            others.setdefault(listed(leaders), []).append(name)
    if others:
        rivals = "; ".join(f"{who} by {listed(views)}" for who, views in others.items())
        yield f"Other views disagree on who is first: {rivals}."


def _traffic(board: Board) -> Iterator[str]:
    if not (facts := board.results.setup.network):
        return
    links = len(facts.map.tails)
    if len(board.line_ups) == 1:
        cost = board.counted(board.results.convergence)["mean_cost"].dropna().iloc[-1]
        settled = f"{facts.equilibrium_cost:,.3f} at the equilibrium"
        yield f"In the last tenth of play a trip cost {cost:,.3f}, against {settled}."
    elif (kept := links_kept(len(board.results.line_ups))) < links:
        yield f"flows.csv has the {kept:,} busiest of the {links:,} links."
