"""Playing a stored match again from its seed, to show it round by round."""

from collections.abc import Sequence

import numpy as np

from ..agents import FaultError
from ..agents.registry import entrant_in
from ..scenarios import InputError
from .hands import Order, WorkerHand
from .jobs import Job, Plan
from .match import Match, checkpoints
from .results import Results
from .schedule import label
from .tournament import HIDDEN, Tournament

MOST_ROUNDS_SHOWN = 100_000


def replay(
    results: Results,
    *line_up: str,
    repetition: int = 0,
    rounds: range = range(1, 21),
    tournament: Tournament | None = None,
) -> dict[int, list[str]]:
    """What happened in some rounds of a match, which count from 1.

    The store keeps no entrant's code, so their files must be as they were. Agents and networks that
    were made in Python can only be replayed by giving the `tournament` that they played in.
    """
    stored = results.stored(line_up)
    log = results.match_log(*line_up, repetition=repetition)
    planned = results.setup.options["rounds"]
    length = int(log.seats.get("rounds", [planned])[0])
    if not 1 <= rounds.start <= length or not rounds:
        raise InputError(f"the match has the rounds 1 to {length:,}")
    rounds = range(rounds.start, min(rounds.stop, length + 1))
    if len(rounds) > MOST_ROUNDS_SHOWN:
        raise InputError(f"a replay shows up to {MOST_ROUNDS_SHOWN:,} rounds at a time")
    tournament = tournament or _rebuild(results, stored.names)
    if stored.key not in tournament.keys(stored.names):
        raise InputError(
            f"{label(stored.names)} can't be replayed: an agent, the game or Outbid has changed "
            "since it was played"
        )
    plan, job = tournament.plan, Job(int(repetition), stored.names)
    checkpoint = int(checkpoints(planned).searchsorted(rounds[-1]))
    try:
        if all(plan.roster[name].is_built_in for name in job.line_up):
            story, earned = _narrate(plan, job, rounds, checkpoint)
        else:
            with WorkerHand(Order(plan)) as hand:
                story, earned = hand.run(_narrate, job, rounds, checkpoint)
    except FaultError as error:
        raise InputError(f"the replay failed, though the match did not: {error}") from None
    stored_payoffs = log.seat_curves["payoff"][:, checkpoint]
    stored_payoffs = np.where(np.isnan(stored_payoffs), log.seats["payoff"], stored_payoffs)
    if not np.allclose(earned, stored_payoffs, rtol=1e-6):
        cause = "an agent uses randomness or state that the seed doesn't control"
        if stored.key != tournament.key(stored.names):
            cause = "an earlier version of Outbid played it; run the tournament again"
        raise InputError(f"{label(stored.names)} played differently this time: {cause}")
    return story


def _rebuild(results: Results, names: Sequence[str]) -> Tournament:
    setup, folder = results.setup, results.folder
    try:
        game = Match.games()[setup.game].from_table(setup.scenario, folder)
        tables = [dict(setup.entrants[name]) for name in dict.fromkeys(names)]
        if any(HIDDEN in table.values() for table in tables):
            raise InputError("an entrant has a secret setting, which the store does not keep")
        entrants = [entrant_in(folder, table.pop("agent"), table) for table in tables]
        schedule = {"self_play": True, "repetitions": game.rotation(), "edges": None}
        return Tournament(game, entrants, **setup.options | schedule)
    except (InputError, KeyError) as error:
        raise InputError(
            f"can't set the match up again: {error}. If it was made in Python, call "
            "outbid.replay(results, ..., tournament=...)"
        ) from None


def _narrate(
    plan: Plan, job: Job, rounds: range, checkpoint: int
) -> tuple[dict[int, list[str]], list[float]]:
    with plan.match(job) as match:
        match.advance(rounds.start - 1)
        story = {played: match.advance(1).narrate() for played in rounds if match.running}
        match.advance(int(match.checkpoints[checkpoint]) - match.round)
        return story, match.payoffs().tolist()
