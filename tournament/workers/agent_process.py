"""An agent's own process, which holds a copy of its seat and answers the referee."""

import contextlib
import json
import pickle
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...agents import Fault, FaultError, MetaStrategy, Seat
from ...agents.callbacks import Callbacks, Hook
from ...agents.player import connect, failure
from ...agents.plugins.plugin import Plugin
from ...agents.plugins.python_agents import PythonAgent
from ...scenarios import Scenario
from ...scenarios.compiled import Record, call_from_python
from ...scenarios.compiled.heartbeat import HEARTBEAT
from ...scenarios.fleet import Hooks
from . import child, sandbox
from .channel import Channel
from .protocol import (
    BAD,
    BID,
    BROKEN,
    GOOD,
    HOOKS,
    LEARN,
    QUESTION,
    REQUEST,
    Trust,
    agent_words,
    feedback_arrays,
)
from .recorder import Recorder


class _RemoteLink:
    """Passes an agent's questions to the referee, which also counts its calls."""

    is_limited = False

    def __init__(self, channel: Channel) -> None:
        self._channel, self._lock = channel, threading.Lock()

    def ask(self, question: str, *arguments: Any) -> Any:
        with self._lock:
            self._channel.send(QUESTION + json.dumps([question, *arguments]).encode())
            return json.loads(self._channel.receive())

    def spend(self, calls: int) -> None:
        raise TypeError("only the referee counts calls")


def serve_sandboxed(channel: Channel, files: Path) -> None:
    """Play one match, with nothing to read but a folder of files and the installed software."""
    with _reporting(channel):
        assert HEARTBEAT.folder
        sandbox.confine(HEARTBEAT.folder, [files])
        channel.send(GOOD)
        plugin, game, _, seed = pickle.loads(channel.receive())
        _play(channel, plugin, game, seed, contextlib.nullcontext())


def serve_trusted(channel: Channel, trust: Trust) -> None:
    """Play one match after another, and end each by saying what the agent has read."""
    with _reporting(channel):
        trust.context.apply()
        child.share_heartbeat(trust.heartbeat)
        (recorder := Recorder(trust.context, child.launcher.folder)).install()
        channel.send(GOOD)
        while True:
            plugin, game, seat, seed = pickle.loads(channel.receive())
            recorder.begin_match({seat: plugin})
            _play(channel, plugin, game, seed, recorder.loading())
            channel.send(GOOD + pickle.dumps(recorder.inputs_of(plugin)))


@contextlib.contextmanager
def _reporting(channel: Channel) -> Iterator[None]:
    try:
        yield
    except FaultError as error:
        channel.send(BAD + json.dumps(error.fault[1:]).encode())
    except BaseException as error:
        message = f"it broke the code that runs it: {error!r}"
        channel.send(BROKEN + json.dumps(["exception", message]).encode())


def _play(
    channel: Channel,
    plugin: Plugin,
    game: Scenario,
    seed: int,
    loading: contextlib.AbstractContextManager[None],
) -> None:
    with contextlib.ExitStack() as undo:
        with loading:
            agent = plugin.load(game, seed, undo)
        if agent.oracle_chance:
            raise FaultError(Fault(agent.name, "import", "an isolated agent can't ask the oracle"))
        choice = agent.arm_choice(game)
        named = isinstance(choice, str | tuple) and all(isinstance(each, str) for each in choice)
        traits = (
            agent.spite,
            agent.side_information,
            agent.learns,
            not isinstance(agent, PythonAgent),
            isinstance(agent, PythonAgent) and agent.is_called_per_learner,
        )
        channel.send(GOOD + json.dumps([*traits, choice if named else None]).encode())
        if request := channel.receive():
            _answer(channel, agent, pickle.loads(request).seat(agent, _RemoteLink(channel)))


def _answer(channel: Channel, agent: MetaStrategy, seat: Seat) -> None:
    hooks, fleet = connect(agent, seat), seat.fleet
    calls = [_in_python(hooks, name) for name in HOOKS]
    assert seat.last_bids is not None
    last_bids, row = seat.last_bids.data.cast("B"), seat.last_bids.strides[0]
    arrays = [each.reshape(-1).view(np.uint8).data for each in feedback_arrays(fleet)]
    words, own, size = seat.state.memory, agent_words(seat), REQUEST.size
    send, receive, unpack = channel.send, channel.receive, REQUEST.unpack_from
    rows = size + len(words)
    present = bytes(getattr(hooks, name) != 0 for name in HOOKS)
    send(GOOD + present + own.tobytes() + fleet.chosen.tobytes())
    while request := receive():
        hook, played, mine, theirs = unpack(request)
        if hook == BID:
            if len(request) > size:
                fleet.round, end = played, (played + 1) * row
                words[:] = request[size:rows]
                last_bids[end - len(request) + rows : end] = request[rows:]
            result = calls[BID](played, mine, theirs)
            reply = result.to_bytes(8, signed=True)
        else:
            fleet.round, data = played, memoryview(request)[size:]
            if hook == LEARN:
                for array in (words, *arrays):
                    array[:], data = data[: len(array)], data[len(array) :]
            result = calls[hook](played, 0, 0)
            reply = own.tobytes() + fleet.chosen.tobytes()
        if not result:
            raise failure(agent, hooks)
        send(GOOD + reply)


def _in_python(hooks: Hooks, name: str) -> Hook:
    """One of an agent's hooks, which need not pass through compiled code if it is in Python."""
    state: Record = hooks.state
    if isinstance(state, Callbacks) and name in state.functions:
        return state.functions[name]
    call = call_from_python(getattr(hooks, name))
    if name == HOOKS[BID]:
        return lambda _, mine, theirs: call(state.address, mine, theirs)
    return lambda *_: call(state.address, hooks.fleet.address, 0)
