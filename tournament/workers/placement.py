"""In which process each user's agent plays a match.

A referee's process only ever holds agents of one group, and compiled ones. Any other trusted agent
gets a process that lasts while it has matches there. An isolated one gets a fresh process for each
match, which for a submission is sandboxed. Where Python must start anew for each process, a trusted
submission keeps its own.
"""

import collections
import contextlib
import functools
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import psutil

from ...agents import FaultError, MetaStrategy
from ...agents.plugins.plugin import Plugin
from ...agents.plugins.sources import COMMON, COMPILED, Files, unpack
from ...agents.plugins.submission_source import Submission
from ...scenarios import Scenario
from ...scenarios.compiled.heartbeat import HEARTBEAT, PROCESSES
from ..inputs import Input, Inputs, merged
from ..jobs import Plan
from . import agent_process, child, sandbox
from .launchers import Launcher
from .protocol import Trust
from .recorder import Recorder
from .remote_agent import Connection, RemoteAgent

_MOST_IDLE = 64
_LOST = {Input("unknown", "its process was lost before it said what it had read"): ""}


def group_of(agent: MetaStrategy) -> str:
    """The group whose referee must hold an agent, or nothing if no particular one must."""
    if not isinstance(agent, Plugin) or agent.isolated or agent.source.group == COMPILED:
        return ""
    return agent.source.group


def referee_group(groups: Iterable[str]) -> str:
    """The group whose referee plays a line-up, given its entrants' groups."""
    return next(filter(None, groups), "")


def unpack_once(submission: Submission, files: Files, launcher: Launcher) -> Path:
    """The folder of a submission's files, for all of a launcher's processes."""
    if not (folder := launcher.folder / "submissions" / submission.digest[:32]).exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        unpack(files, draft := Path(tempfile.mkdtemp(dir=folder.parent)))
        with contextlib.suppress(OSError):  # Another worker was first.
            draft.rename(folder)
    return folder


class _Placed(Plugin):
    """A plug-in that is resolved in the process that it was given."""

    resolver: Callable[..., MetaStrategy]

    def resolve(
        self, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        return self.resolver(game, seat, seed, undo)


class Placement:
    """The agents of one referee's process, and those that play with it from their own."""

    def __init__(self, trust: Trust) -> None:
        self._trust, self._recorder = trust, Recorder(trust.context, child.launcher.folder)
        self._recorder.install()
        self._local: dict[str, Plugin] = {}
        self._remote: dict[str, Inputs] = collections.defaultdict(dict)
        self._idle: dict[tuple[str, str], Connection] = {}
        """The trusted agents' processes from earlier matches, by their names and code."""

    def take_inputs(self) -> dict[str, Inputs]:
        """What has been read by each trusted agent that has played since the last call."""
        found, self._remote = self._remote, collections.defaultdict(dict)
        for name, plugin in self._local.items():
            found[name] |= merged(found[name], self._recorder.inputs_of(plugin))
        self._local = {}
        return dict(found)

    def place(self, plan: Plan, line_up: Sequence[MetaStrategy]) -> list[MetaStrategy]:
        placed, local = list(line_up), dict[int, Plugin]()
        group = referee_group(map(group_of, line_up))
        first = next(seat for seat, each in enumerate(line_up) if group_of(each) == group)
        for seat, each in enumerate(line_up):
            if not isinstance(each, Plugin):
                continue
            own = group_of(each)
            if isinstance(each.source, Submission):
                each.source.folder = unpack_once(each.source, each.source.files, child.launcher)
            if plan.is_sandboxed(each):
                resolver = self._sandboxed
            elif not each.isolated and (not own or seat == first or own == group == COMMON):
                resolver, local[seat] = self._here, each
                self._local[each.name] = each
            else:
                resolver = self._trusted
            placed[seat] = _Placed.model_construct(
                name=each.name, resolver=functools.partial(resolver, each)
            )
        self._recorder.begin_match(local)
        for key in [key for key in self._idle if key[0] not in {each.name for each in line_up}][
            ::-1
        ]:
            if not self._may_keep_idle():
                self._idle.pop(key).process.close()
        return placed

    def _may_keep_idle(self) -> bool:
        """Where processes are slow to start, they wait for their next match while there is room."""
        if child.launcher.is_quick or len(self._idle) > _MOST_IDLE:
            return False
        memory = psutil.virtual_memory()
        return memory.available > memory.total / 4

    def _here(
        self, plugin: Plugin, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        with self._recorder.loading():
            return plugin.resolve(game, seat, seed, undo)

    def _sandboxed(
        self, plugin: Plugin, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        sandbox.require()
        connection = Connection(plugin.name, agent_process.serve_sandboxed, plugin.source.folder)
        undo.enter_context(_on_one_core(connection.process.pid))
        undo.callback(connection.process.close)
        _supervise(connection, seat, undo)
        return RemoteAgent.load(connection, plugin, game, seat, seed, is_trusted=False)

    def _trusted(
        self, plugin: Plugin, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> MetaStrategy:
        connection = None if _needs_fresh(plugin) else self._idle.pop(_key(plugin), None)
        connection = connection or Connection(plugin.name, agent_process.serve_trusted, self._trust)
        _supervise(connection, seat, undo)
        undo.callback(self._end_match, connection, plugin, seat)
        return RemoteAgent.load(connection, plugin, game, seat, seed, is_trusted=True)

    def _end_match(self, connection: Connection, plugin: Plugin, seat: int) -> None:
        known = self._remote[plugin.name]
        if connection.is_sound:
            try:
                with HEARTBEAT.running(seat, plugin.setup_timeout):
                    known |= merged(known, pickle.loads(connection.ask(b"")))
            except FaultError:
                known |= _LOST
        keep = connection.is_sound and not _needs_fresh(plugin)
        if not keep or self._idle.setdefault(_key(plugin), connection) is not connection:
            connection.process.close()


def _needs_fresh(plugin: Plugin) -> bool:
    """Whether a trusted agent must have a new process for each match."""
    is_submission = isinstance(plugin.source, Submission)
    return plugin.isolated and (child.launcher.is_quick or not is_submission)


def _key(plugin: Plugin) -> tuple[str, str]:
    return plugin.name, plugin.source.digest


@contextlib.contextmanager
def _on_one_core(pid: int) -> Iterator[None]:
    """Keep a process and this one on its present core. They take turns, and to wake another core
    takes longer than a bid."""
    usual, here = os.sched_getaffinity(0), {psutil.Process().cpu_num()}
    with contextlib.suppress(OSError):
        os.sched_setaffinity(pid, here)
        os.sched_setaffinity(0, here)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, usual)


def _supervise(connection: Connection, seat: int, undo: contextlib.ExitStack) -> None:
    HEARTBEAT.words[PROCESSES + seat] = connection.process.pid
    undo.callback(HEARTBEAT.words.__setitem__, PROCESSES + seat, 0)
