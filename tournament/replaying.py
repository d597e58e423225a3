"""Showing a stored match round by round: from its record, or played again from its seed."""

import dataclasses
from collections.abc import Sequence

from ..agents import FaultError, MetaStrategy, Random
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.sources import FileSource
from ..agents.plugins.submissions import read_submissions, submission_from
from ..agents.registry import entrant_in
from ..scenarios import DollarAuction, InputError
from .identities import CODE, EVERY_MATCH, GAME, OUTBID, SETTINGS, Identity
from .jobs import Job, Plan
from .match import Match, checkpoints
from .results import Results
from .reuse import has_payoffs
from .schedule import label
from .software import differences, environment
from .tournament import HIDDEN, Tournament
from .workers.session import Session

MOST_ROUNDS_SHOWN = 100_000


def replay(
    results: Results,
    *line_up: str,
    repetition: int = 0,
    rounds: range = range(1, 21),
    tournament: Tournament | None = None,
    trust_submissions: bool = False,
) -> dict[int, list[str]]:
    """What happened in some rounds of a match, which count from 1.

    A recorded match is read from the store. Any other is played again, so the entrants' files must
    be as they were, and agents and networks made in Python need the `tournament` they played in.
    Submissions are sandboxed, unless that run or this call trusts them.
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
    if recording := results.recording(*line_up, repetition=repetition):
        game = DollarAuction(**results.setup.scenario)
        return {played: recording.narrate(played - 1, game, stored.names) for played in rounds}
    tournament = tournament or _rebuild(results, stored.names)
    plan, job = tournament.current_plan(), Job(int(repetition), stored.names)
    roster = {name: plan.roster[name] for name in job.line_up if name in plan.roster}
    terms = {key: results.setup.options[key] for key in ("seed", "rounds", "stop_chance")}
    trust = trust_submissions or plan.trust_submissions
    plan = dataclasses.replace(plan, roster=roster, trust_submissions=trust, record=False, **terms)
    before, now = results.setup.identities, tournament.identities(plan)
    if roster.keys() != set(job.line_up) or (before and _has_changed(plan, before, now)):
        raise InputError(
            f"{label(stored.names)} can't be replayed: an agent or the game has changed since it "
            "was played"
        )
    checkpoint = int(checkpoints(planned).searchsorted(rounds[-1]))
    try:
        with Session(1) as session:
            story, earned = session.pool(plan).run(_narrate, job, rounds, checkpoint)
    except FaultError as error:
        raise InputError(f"the replay failed, though the match did not: {error}") from None
    if not has_payoffs(log, checkpoint, earned):
        cause = _likely_cause(results, plan, now)
        raise InputError(f"{label(stored.names)} played differently this time: {cause}")
    return story  # type: ignore[no-any-return]


def _likely_cause(results: Results, plan: Plan, now: dict[str, Identity]) -> str:
    """Why a replay differs from the stored match."""
    before, causes = results.setup.identities, []
    if any(before.get(name, {}).get(OUTBID) != now[name].get(OUTBID) for name in now) or any(
        before[name] != now[name] for name, each in plan.roster.items() if each.is_built_in
    ):
        causes.append("an earlier version of Outbid played it")
    if changes := differences(results.setup.versions, environment()):
        causes.append(f"it was played with {changes}")
    if not causes and plan.is_built_in:
        causes.append("another kind of processor may have played it, which rounds differently")
    if causes:
        return f"{', and '.join(causes)}. Run the tournament again, with --fresh"
    return "an agent reads something that has changed, or that the seed doesn't control"


def _has_changed(plan: Plan, before: dict[str, Identity], now: dict[str, Identity]) -> bool:
    """Whether the user has changed anything. Another version of Outbid may still play the same."""
    parts = [(EVERY_MATCH, GAME), *((name, SETTINGS) for name in plan.roster)]
    parts += [(name, CODE) for name, agent in plan.roster.items() if not agent.is_built_in]
    return any(before[name][part] != now[name][part] for name, part in parts)


def _rebuild(results: Results, names: Sequence[str]) -> Tournament:
    setup, folder = results.setup, results.folder
    try:
        game = Match.games()[setup.game].from_table(setup.scenario, folder)
        entrants = [_entrant(results, name) for name in dict.fromkeys(names)]
        if setup.scenario.get("shares"):  # They name entrants that have no seat in this match.
            entrants += [Random(name=name) for name in setup.entrants if name not in names]
        schedule = {"self_play": True, "repetitions": game.rotation(), "edges": None}
        return Tournament(game, entrants, **setup.options | schedule)
    except (InputError, KeyError) as error:
        raise InputError(
            f"can't set the match up again: {error}. If it was made in Python, call "
            "outbid.replay(results, ..., tournament=...)"
        ) from None


def _entrant(results: Results, name: str) -> MetaStrategy:
    setup, table = results.setup, dict(results.setup.entrants[name])
    if HIDDEN in table.values():
        raise InputError("an entrant has a secret setting, which the store does not keep")
    reference = table.pop("agent")
    if name in setup.submissions:
        origin, student = setup.submissions[name]
        source = read_submissions(results.folder / origin)[student]
        return entrant_in(results.folder, Plugin(name=name, source=source, settings={}), table)
    agent = entrant_in(results.folder, reference, table)
    # A store of format 1 does not say which of its isolated entrants are strangers'.
    file = agent.source if isinstance(agent, Plugin) and agent.isolated else None
    if not setup.identities and isinstance(file, FileSource):
        return agent.model_copy(update={"source": submission_from(file)})
    return agent


def _narrate(
    plan: Plan, job: Job, rounds: range, checkpoint: int
) -> tuple[dict[int, list[str]], list[float]]:
    with plan.match(job) as match:
        match.advance(rounds.start - 1)
        story = {played: match.advance(1).narrate() for played in rounds if match.running}
        match.advance(int(match.checkpoints[checkpoint]) - match.round)
        return story, match.payoffs().tolist()
