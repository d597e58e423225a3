"""Running a step of a check in a process that no agent has touched.

Where it is safe, that is a fork of the worker, which takes milliseconds. Elsewhere it is the worker
itself, which then serves for that one step.
"""

import io
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...agents import Fault, FaultError
from ...agents.faults import death
from ...scenarios.watch import CELLS, WATCH

FORKS = sys.platform == "linux"
_KEPT = 1_000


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


def printed(folder: Path) -> str:
    """The last few lines that the last step printed."""
    lines = (folder / "printed").read_text("utf-8", errors="replace").splitlines()
    return "\n".join(lines[-5:])


def apart(entrant: str, folder: Path, step: Callable[[], Any]) -> Any:
    """The result of a step, in which the entrant has the first seat."""
    tail: Any = _Tail(folder / "printed")
    sys.stdout = sys.stderr = io.TextIOWrapper(tail, "utf-8", "replace", write_through=True)
    if not FORKS:
        return _raised(_outcome(entrant, step))
    reply = folder / "reply"
    reply.unlink(missing_ok=True)
    if not (child := os.fork()):
        try:
            reply.write_bytes(pickle.dumps(_outcome(entrant, step)))
        finally:
            os._exit(0)
    WATCH.words[CELLS] = child
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    WATCH.words[: CELLS + 1] = 0
    if not reply.exists():
        raise FaultError(Fault(entrant, *death(status, WATCH.trace)))
    return _raised(pickle.loads(reply.read_bytes()))


def _raised(outcome: Any) -> Any:
    if isinstance(outcome, FaultError):
        raise outcome
    return outcome


def _outcome(entrant: str, step: Callable[[], Any]) -> Any:
    try:
        return step()
    except FaultError as error:
        return error
    except Exception as error:
        # The other agents in a folder must still be checked.
        last = traceback.extract_tb(error.__traceback__)[-1]
        message = (
            f"Outbid's own code failed beside it, with {error!r:.200} at {last.filename}:"
            f"{last.lineno}. Unless the agent alters a library, this is a bug in Outbid."
        )
        return FaultError(Fault(entrant, "exception", message))
