"""Running a step of a check in a supervised process that no agent has touched."""

import dataclasses
import functools
import io
import json
import pickle
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import pydantic

from ..agents import Fault, FaultError, RunStoppedError
from ..agents.faults import storable
from ..agents.match_link import CallTerms
from ..agents.plugins import pickling
from ..agents.plugins.submissions import is_sandboxed, submission_of
from ..scenarios import InputError
from ..scenarios.compiled.heartbeat import HEARTBEAT
from ..tournament.workers import child, preload, sandbox
from ..tournament.workers.channel import TAMPERED, Channel
from ..tournament.workers.launchers import Launcher
from ..tournament.workers.placement import unpack_once
from ..tournament.workers.supervisor import Limits, ProcessLostError, Supervisor
from .check_steps import Steps

_PRINTED, _KEPT, _STOPPED = "printed", 1_000, b"!"


@dataclasses.dataclass
class StepRunner:
    """Runs the steps for one agent.

    Attributes:
        printed: The last few lines that the last step printed.
    """

    launcher: Launcher
    limits: Limits
    trust_submissions: bool
    terms: CallTerms
    printed: str = ""

    def run(self, steps: Steps, names: set[str], step: Callable[..., Any], *arguments: Any) -> Any:
        """`step(steps, *arguments)`, with these names preloaded. Raises FaultError."""
        name, submission = steps.plugin.name, submission_of(steps.plugin)
        if submission:
            submission.folder = unpack_once(submission, submission.files, self.launcher)
        if submission and is_sandboxed(steps.plugin, self.trust_submissions):
            steps = dataclasses.replace(steps, terms=CallTerms(), may_wait=False)
            names, deadline = names | {preload.SANDBOX}, 300 + 100 * self.limits.move_timeout
            surroundings: Any = submission.folder, submission.origin.resolve()
        else:
            deadline, surroundings = None, child.Context.here()
        with Supervisor(self.launcher, sorted(names), deadline) as supervisor:
            supervisor.limits, supervisor.holds_agents = self.limits, True
            supervisor.begin(_serve, surroundings)
            try:
                reply = supervisor.ask(pickling.dumps((steps, step, arguments)))
                if reply.startswith(_STOPPED):
                    raise RunStoppedError(storable(reply[1:].decode(errors="replace")))
                fault, result = _reply_of(step).validate_json(reply)
            except ProcessLostError as lost:
                fault = Fault(name, lost.kind, lost.message)
            except pydantic.ValidationError:
                fault = Fault(name, "illegal", TAMPERED)
            with (supervisor.process.folder / _PRINTED).open("rb") as file:
                lines = file.read(_KEPT).decode(errors="replace").splitlines()
        self.printed = "\n".join(lines[-5:])
        if fault:
            raise FaultError(Fault(name, fault.kind, storable(fault.message)))
        return result


@functools.cache
def _reply_of(step: Callable[..., Any]) -> pydantic.TypeAdapter[Any]:
    """A pickle from an agent's process could run code here."""
    result = get_type_hints(step)["return"]
    reply: Any = tuple[None, result] | tuple[Fault, None]  # type: ignore[valid-type]
    return pydantic.TypeAdapter(reply)


class _Tail(io.RawIOBase):
    """Keeps only the end of what is written, in a file that outlasts a crash."""

    def __init__(self, path: Path) -> None:
        self._file, self._kept = path.open("wb", buffering=0), b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self._kept = (self._kept + bytes(data[-_KEPT:]))[-_KEPT:]
        self._file.seek(0)
        self._file.write(self._kept)
        return len(data)


def _serve(
    channel: Channel, heartbeat: Path, surroundings: child.Context | tuple[Path, Path]
) -> None:
    assert HEARTBEAT.folder
    child.share_heartbeat(heartbeat)
    tail: Any = _Tail(HEARTBEAT.folder / _PRINTED)
    sys.stdout = sys.stderr = io.TextIOWrapper(tail, "utf-8", "replace", write_through=True)
    if isinstance(surroundings, child.Context):
        surroundings.apply()
    else:
        try:
            sandbox.require(surroundings[1:])
        except InputError as error:
            return channel.send(str(error).encode())
        sandbox.confine(HEARTBEAT.folder, surroundings[:1])
    channel.send(b"")
    steps, step, arguments = pickle.loads(channel.receive())
    try:
        reply = None, step(steps, *arguments)
    except FaultError as error:
        reply = error.fault, None  # type: ignore[assignment]
    except RunStoppedError as error:
        return channel.send(_STOPPED + str(error).encode())
    except Exception as error:
        # The other agents in a folder must still be checked.
        last = traceback.extract_tb(error.__traceback__)[-1]
        message = (
            f"Outbid's own code failed beside it, with {error!r:.200} at {last.filename}:"
            f"{last.lineno}. Unless the agent alters a library, this is a bug in Outbid."
        )
        reply = Fault("", "exception", message), None  # type: ignore[assignment]
    return channel.send(json.dumps(reply, default=list).encode())
