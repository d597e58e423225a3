"""The five agents under each rule, and each built-in learner, beside Axelrod's tournament."""

import functools
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import axelrod

import outbid
from outbid.agents import BUILT_INS
from outbid.scenarios import DollarAuction

from . import Comparison, rates
from .round_robin import axelrod_rounds

RULES = (
    {"stake": 13, "budget": 37},
    {"stake": 130, "budget": 370},
    {"purse": 9_000},
    {"bankroll": 500},
    {"budgets": [50, 30]},
    {"order": "fixed"},
    {"feedback": "full"},
    {"noise": 0.03},
    {"bidders": 3},
    {"bidders": 3, "payment": "all"},
    {"bidders": 3, "reentry": True},
    {"bidders": 4},
)
TARGET, MOST_GROWTH = 40, 15

_AT_BUDGET = """
import sys, time, outbid

five = outbid.load("dollar-auction").entrants
for budget in 50, int(sys.argv[1]):
    start, game = time.process_time(), outbid.scenarios.DollarAuction(budget=budget)
    outbid.Leaderboard(outbid.Tournament(game, five, repetitions=5).run(workers=1))
print(time.process_time() - start)
"""


def _rounds(entrants: list[Any], rules: dict[str, Any], repetitions: int = 100) -> int:
    tournament = outbid.Tournament(DollarAuction(**rules), entrants, repetitions=repetitions)
    results = tournament.run(workers=1)
    outbid.Leaderboard(results)
    return results.played * tournament.options.rounds


def _seconds_at(budget: int) -> float:
    """In a new process, since a process keeps the arm sets that it has prepared."""
    return float(subprocess.check_output([sys.executable, "-c", _AT_BUDGET, str(budget)]))


def compare() -> Iterator[Comparison | str]:
    five, peer = outbid.load("dollar-auction").entrants, f"Axelrod {axelrod.__version__}"
    jobs = {f"The five with {rules}": functools.partial(_rounds, five, rules) for rules in RULES}
    for name, kind in BUILT_INS.items():
        if kind.learns and name != "phases":
            pair = [outbid.entrant(name, name="learner"), "elp"]
            jobs[f"{name} against elp"] = functools.partial(_rounds, pair, {})
    for work, job in jobs.items():
        ours, theirs = rates(job, axelrod_rounds, trials=1)
        yield Comparison(work, "rounds/s", ours, peer, theirs, TARGET)
    small, large = map(_seconds_at, (500, 5_000))
    verdict = "met" if large <= MOST_GROWTH * small else "missed"
    yield (
        f"The five at a budget of 5,000: {large:.2f} s, or {large / small:.1f} times the time at "
        f"500 (at most {MOST_GROWTH}, {verdict})"
    )
