"""Which stored matches a run may use again.

A trusted agent may read anything, so its matches are filed under a *version*: its identity, with
the record of all that it read in them. A run takes up a version only if every input still reads the
same, and if a little of a stored match plays the same again. In doubt, it begins a new one.
"""

import collections
import itertools
import logging
import time
from collections.abc import Iterable, Mapping

import numpy as np

from ..agents import FaultError
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.submissions import submission_of
from ..core.errors import first_few, printable
from .identities import EVERY_MATCH, Identity, hashed
from .inputs import EDITED, SERVER, Input, Inputs, current, folder_of, merged
from .jobs import Job, Plan
from .match_log import MatchLog
from .packing import unpack
from .schedule import LineUp
from .store import Store, StoredLineUp
from .workers.pool import Pool

_CHECKS, _CHECK_SECONDS = 3, 0.2
"""How many of an agent's stored matches are played again, and for about how many seconds each."""
_PLAYS_DIFFERENTLY = Input("unknown", "it no longer plays as it did")
_MOST_NAMED = 8


class Reuse:
    """The keys under which one run finds and files its matches.

    Attributes:
        changed: Why each agent that has been given a new version needed one.
    """

    def __init__(
        self, store: Store, plan: Plan, identities: Mapping[str, Identity], series: str, pool: Pool
    ) -> None:
        """No match of another `series` is used again."""
        self._store, self._plan, self._identities = store, plan, identities
        self._hashes = {name: hashed([series, each]) for name, each in identities.items()}
        self._versions: dict[str, int] = {}
        self._inputs: dict[str, Inputs] = {}
        self.changed: dict[str, str] = {}
        for name, agent in plan.roster.items():
            if isinstance(agent, Plugin) and not plan.is_sandboxed(agent):
                self._take_up(name, pool)

    def key(self, line_up: LineUp) -> str:
        """A hash of all that the line-up's matches depend on, but for the repetition."""
        entrants = [(self._hashes[name], self._versions.get(name)) for name in line_up]
        records = self._plan.records(line_up)
        unusual = [records] * (records != self._plan.records_by_default(line_up))
        return hashed([self._hashes[EVERY_MATCH], *entrants, *unusual])

    def _take_up(self, name: str, pool: Pool) -> None:
        causes = []
        for version, read in self._store.versions(self._hashes[name]):
            if not read or (each := pool.run(_first_changed, Job(0, ()), name, read)) is None:
                self._versions[name], self._inputs[name] = version, read
                return
            causes.append(each.change(read[each]))
        self._renew(name, causes[0] if causes else None)

    def _renew(self, name: str, cause: str | None) -> None:
        self._versions[name], self._inputs[name] = self._store.new_version(self._hashes[name]), {}
        if cause:
            self.changed[name] = cause

    def record(self, found: Mapping[str, Inputs]) -> None:
        for name in found.keys() & self._inputs.keys():
            if changes := merged(self._inputs[name], found[name]):
                self._store.add_inputs(self._versions[name], changes)
                self._inputs[name] |= changes

    def renew_edited(self) -> bool:
        """Begin anew with each agent that read two states of one input. True if there was any."""
        causes = {
            name: f"{each.change(digest)} during the run"
            for name, read in self._inputs.items()
            for each, digest in read.items()
            if digest == EDITED
        }
        for name, cause in causes.items():
            self._renew(name, cause)
        _say_played_again(causes)
        return bool(causes)

    def confirm(
        self, line_ups: Iterable[LineUp], pool: Pool, done: set[tuple[object, int]]
    ) -> None:
        """Test the versions that are not yet `done`, to find inputs that the record can't see."""
        store, versions = self._store, self._versions
        untested = {name for name in versions if (store.path, versions[name]) not in done}
        served = {name for name, read in self._inputs.items() if SERVER in read}
        stored = self._stored(each for each in line_ups if not untested.isdisjoint(each))
        reused = {name for each in stored for name in each.names if name in untested}
        erratic, checks = set(), collections.Counter[str]()
        # The oldest matches are the likeliest to be stale, and a built-in rival is never to blame.
        for each in sorted(stored, key=lambda each: (len(versions.keys() & each.names), each.id)):
            tested = untested.intersection(each.names)
            if tested and served.isdisjoint(each.names) and each.key == self.key(each.names):
                checks.update(tested)
                verdict = self._plays_the_same(each, pool)
                untested -= {name for name in tested if checks[name] == _CHECKS or not verdict}
                erratic |= tested if verdict is None else set()
                for name in tested if verdict is False else ():
                    store.add_inputs(versions[name], {_PLAYS_DIFFERENTLY: ""})
                    self._renew(name, _PLAYS_DIFFERENTLY.name)
        done |= {(store.path, version) for version in versions.values()}
        _say_reused(reused & served, "a server was not asked whether it still answers the same")
        _say_reused(erratic, "play varies in a way that the seed doesn't control")

    def _stored(self, line_ups: Iterable[LineUp]) -> list[StoredLineUp]:
        """Those that have a match in the store, each with the repetitions up to its first."""
        keys = {each: self.key(each) for each in line_ups}
        firsts = ((each, self._store.first_match(key)) for each, key in keys.items())
        return [StoredLineUp(each, row[0], row[1] + 1, keys[each]) for each, row in firsts if row]

    def _plays_the_same(self, stored: StoredLineUp, pool: Pool) -> bool | None:
        """None if it plays differently every time, so that a difference shows nothing."""
        job = Job(stored.repetitions - 1, stored.names)
        ((*_, layout, data),) = self._store.chunks([stored], job.repetition)
        log = unpack(layout, data).first()
        try:
            earned = pool.run(_play_a_little, job, None)
            if all(has_payoffs(log, *each) for each in enumerate(earned)):
                return True
            return None if pool.run(_play_a_little, job, len(earned)) != earned else False
        except FaultError:
            return False

    def explain(self, line_ups: Iterable[LineUp]) -> None:
        """Say whose matches are played again, and why. Call it before the run is in the store."""
        now = self._identities
        past = (each.get("identities", {EVERY_MATCH: {}}) for each in self._store.setups())
        if (last := next(past, None)) is None:
            return
        # In a sweep's folder, the last run is of another value.
        same = (
            each for each in itertools.chain([last], past) if each[EVERY_MATCH] == now[EVERY_MATCH]
        )
        before, causes = next(same, last), dict(self.changed)
        for name in before.keys() & now.keys():
            changed = (part for part in now[name] if now[name][part] != before[name].get(part))
            if part := next(changed, None):
                causes[name] = f"{part} changed"
        everyone = causes.pop(EVERY_MATCH, None)
        touched = (each for each in line_ups if everyone or not causes.keys().isdisjoint(each))
        kept = {name for each in self._stored(touched) for name in each.names}
        if everyone and not kept:
            _say(f"Playing every match again: {everyone}.")
        else:
            _say_played_again({name: causes[name] for name in causes.keys() - kept})


def has_payoffs(log: MatchLog, checkpoint: int, earned: list[float]) -> bool:
    """Whether a stored match had these mean payoffs at a checkpoint, or at its end if earlier."""
    if "payoff" not in log.seat_curves:
        return False
    stored = log.seat_curves["payoff"][:, checkpoint]
    stored = np.where(np.isnan(stored), log.seats["payoff"], stored)
    return bool(np.allclose(earned, stored, rtol=1e-6))


def _first_changed(plan: Plan, job: Job, name: str, read: Inputs) -> Input | None:
    """Run where the agent plays, since a cluster has files and variables of its own."""
    plugin = plan.roster[name]
    assert isinstance(plugin, Plugin)
    if not submission_of(plugin):
        plugin.source.scope()  # This finds the agent's files on this machine.
    return next((each for each in read if current(each, folder_of(plugin)) != read[each]), None)


def _play_a_little(plan: Plan, job: Job, checkpoints: int | None) -> list[list[float]]:
    """The mean payoffs at the first few checkpoints of a match."""
    earned: list[list[float]] = []
    with plan.match(job) as match:
        deadline = time.monotonic() + _CHECK_SECONDS
        for end in match.checkpoints[:checkpoints].tolist():
            earned.append(match.advance(end - match.round).payoffs().tolist())
            if not checkpoints and time.monotonic() > deadline:
                break
    return earned


def _say_played_again(causes: Mapping[str, str]) -> None:
    by_cause = collections.defaultdict(list)
    for name in sorted(causes):
        by_cause[causes[name]].append(name)
    if by_cause:
        parts = [f"{first_few(names, _MOST_NAMED)} ({cause})" for cause, names in by_cause.items()]
        _say(f"Playing again the matches of {first_few(parts, _MOST_NAMED, '; ')}.")


def _say_reused(names: set[str], doubt: str) -> None:
    if names:
        whose = f"The stored matches of {first_few(sorted(names), _MOST_NAMED)} were reused"
        _say(f"{whose}, though {doubt}. --fresh plays them again.")


def _say(message: str) -> None:
    logging.getLogger("outbid").warning("%s", printable(message))
