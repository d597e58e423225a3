"""The matches of 200 entrants, and their report beside a bare Vega-Lite page of one heatmap.

The targets are absolute: under 1 ms a match, and a report in under 20 seconds and 15 MB.
"""

import itertools
import tempfile
import time
from collections.abc import Iterator

import vl_convert

import outbid
from outbid.leaderboards.report import page

ENTRANTS, ROUNDS, REPETITIONS = 200, 200, 5
SECONDS, MEGABYTES = 20, 15


def field(entrants: int, rounds: int, repetitions: int) -> "outbid.Tournament":
    """A few learners among cheap fixed ladders."""
    roster = [outbid.entrant(name) for name in ("elp", "threshold-elp", "malicious", "exp3")]
    ladders = itertools.product(range(1, 20), range(1, 20, 3), range(20, 51, 2))
    spread = sorted(ladders, key=lambda each: (sum(each) % 7, each[::-1]))
    for ladder in spread[: entrants - len(roster)]:
        strategy = "ladder({},{},{})".format(*ladder)
        roster.append(outbid.agents.Fixed(name=strategy, strategy=strategy))
    game = outbid.scenarios.DollarAuction()
    return outbid.Tournament(game, roster, rounds=rounds, repetitions=repetitions)


def compare() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        matches = field(ENTRANTS, ROUNDS, REPETITIONS).run(folder, workers=1).played
        each = (time.process_time() - start) / matches * 1e3
        verdict = "met" if each < 1 else "missed"
        yield f"{ENTRANTS} entrants: {each:.2f} ms a match, in all (target 1 ms, {verdict})"
        start = time.process_time()
        board = outbid.Leaderboard(outbid.Results(folder))
        size = len(page.page(board).encode()) / 1e6
        seconds = time.process_time() - start
        heatmap = board.chart("payoffs").figure()
    start = time.process_time()
    vl_convert.vegalite_to_html(heatmap, bundle=True)
    peer = time.process_time() - start
    verdict = "met" if seconds < SECONDS and size < MEGABYTES else "missed"
    yield (
        f"Report of {ENTRANTS} entrants, from the store: {seconds:.1f} s and {size:.1f} MB "
        f"(target {SECONDS} s and {MEGABYTES} MB, {verdict})\n"
        f"  {seconds / peer:.1f} times as long as vl-convert's page of its heatmap alone"
    )
