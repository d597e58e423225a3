"""One run of a tournament, from an open store to its last match."""

import logging
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from ..agents import Fault
from ..agents.faults import storable
from ..agents.plugins.submissions import submission_of
from .jobs import Job, Plan
from .results import Setup
from .reuse import Reuse
from .schedule import LineUp
from .scheduler import Progress, Scheduler
from .store import Store
from .workers import sandbox
from .workers.session import Session

_PASSES = 2
"""An input that changes during the run has its agent's matches played again, but only once."""


def not_entered(plan: Plan) -> dict[str, Fault]:
    """The submissions in which no agent could be told, each with the reason."""
    sources = {name: submission_of(agent) for name, agent in plan.roster.items()}
    return {
        k: Fault(k, "import", storable(v.problem)) for k, v in sources.items() if v and v.problem
    }


def play_run(
    plan: Plan,
    setup: Setup,
    draw: Callable[[set[str]], Mapping[LineUp, int]],
    store: Store,
    session: Session,
    progress: Progress,
    fresh: bool,
) -> tuple[int, int]:
    """Returns the run's number, and how many matches it played.

    In a study, `fresh` and the messages hold for the first run, since the rest build on it.
    """
    is_first = store.path not in session.folders
    session.folders.add(store.path)
    series = store.kept("series", uuid.uuid4().hex * fresh, replace=fresh and is_first)
    pool = session.pool(plan)
    reuse = Reuse(store, plan, setup.identities, series, pool)
    if reuse.changed and not is_first:
        session.forget_agents()
        pool = session.pool(plan)
    if plan.needs_sandbox and is_first:
        private = [store.path, *(s.origin for s in map(submission_of, plan.roster.values()) if s)]
        if not pool.run(_require_sandbox, Job(0, ()), [each.resolve() for each in private]):
            logging.getLogger("outbid").warning(sandbox.SEES_NAMES)
    if not plan.is_built_in or (is_first and next(store.setups(), None)):
        line_ups = draw(set(not_entered(plan)))
        reuse.confirm(line_ups, pool, session.confirmed)
        if is_first and not fresh:
            reuse.explain(line_ups)
    run, played = store.begin_run(setup.model_dump(mode="json")), 0
    for passes in range(1, _PASSES + 1):
        scheduler = Scheduler(store, pool, reuse.key, progress, reuse.record, not plan.is_built_in)
        scheduler.disqualified = not_entered(plan)
        counted = scheduler.complete(draw)
        played += scheduler.played
        if passes == _PASSES or not reuse.renew_edited():
            break
        session.forget_agents()
        pool = session.pool(plan)
    store.finish_run(run, counted, scheduler.disqualified.values())
    return run, played


def _require_sandbox(plan: Plan, job: Job, private: list[Path]) -> bool:
    return sandbox.require(private).hides_files
