"""An entrant's failure, as distinct from a failure of Outbid's own."""

import inspect
import traceback
from pathlib import Path
from typing import Any, Literal, NamedTuple

Kind = Literal["import", "exception", "illegal", "timeout", "exit", "crash", "input", "memory"]

_LONGEST = 1_000
_PLUMBING = {"outbid", "cloudpickle", "contextlib", "importlib", "numba"}


def at_line(file: str | Path, line: object) -> str:
    """How a message about an entrant's code begins."""
    return f"{Path(file).name}, line {line}: "


class Fault(NamedTuple):
    entrant: str
    kind: Kind
    message: str


class FaultError(Exception):
    """An entrant failed, and its match can't go on."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault

    def __str__(self) -> str:
        return f"{self.fault.entrant}: {self.fault.message}"


class Unavailable(Exception):  # noqa: N818
    """Raise it, with the reason, when something that your agent relies on is down for now.

    The move is tried again. If the trouble lasts, the run stops and nobody is disqualified.
    """


class RunStoppedError(Exception):
    """A run can't go on for now, through no entrant's fault. Its finished matches are kept."""


class BrokenProcessError(FaultError):
    """Outbid's code failed in an entrant's own process. Either of them may be the cause."""


def place_of(function: Any) -> str:
    """The start of a message about a function, whether it is plain, partial, bound or compiled."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return at_line(code.co_filename, code.co_firstlineno) if code else ""


class AgentError(Exception):
    """A mistake in an agent's code, whose message is complete."""

    def __init__(self, message: str, function: object = None) -> None:
        super().__init__(place_of(function) + message)


class IllegalMoveError(AgentError):
    """An agent's answer breaks the rules."""


def fault_from(entrant: str, error: BaseException, loading: bool = False) -> FaultError:
    """The fault that an exception from an entrant's code amounts to, with its file and line."""
    kind: Kind = "import" if loading else "exception"
    lines = traceback.format_exception_only(error)
    message = " ".join(next((line for line in lines if not line.startswith(" ")), "").split())
    if isinstance(error, AgentError):
        kind = "illegal" if isinstance(error, IllegalMoveError) else "import"
        return FaultError(Fault(entrant, kind, storable(str(error))))
    if isinstance(error, SystemExit):
        kind, message = "exit", f"it ended the program with {message}"
    elif isinstance(error, MemoryError):
        kind, message = "memory", "it ran out of memory"
    elif isinstance(error, EOFError) and "reading a line" in message:
        kind, message = "input", "it waited for input, and an agent has no keyboard"
    fault = FaultError(Fault(entrant, kind, storable(_place(error) + message)))
    fault.__cause__ = error
    return fault


def storable(message: str) -> str:
    """A short message with no lone surrogates, which neither SQLite nor a file would take."""
    return message[:_LONGEST].encode(errors="replace").decode()


def _place(error: BaseException) -> str:
    """The deepest line of the entrant's own code: that in the folder of its first frame."""
    if isinstance(error, SyntaxError) and error.filename:
        return at_line(error.filename, error.lineno)
    frames = [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith("<frozen")
        and str(frame.f_globals.get("__name__")).partition(".")[0] not in _PLUMBING
    ]
    own = [
        (file, line)
        for file, line in frames
        if file == frames[0][0]
        or (file.is_relative_to(frames[0][0].parent) and "site-packages" not in file.parts)
    ]
    return at_line(*own[-1]) if own else ""
