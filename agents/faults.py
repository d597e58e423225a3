"""An entrant's failure, as distinct from a failure of Outbid's own."""

import faulthandler
import re
import signal
import sysconfig
import traceback
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["import", "exception", "illegal", "timeout", "exit", "crash", "input", "memory"]

_LONGEST = 1_000
_PLUMBING = {"outbid", "cloudpickle", "contextlib", "importlib"}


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


class BrokenCellError(FaultError):
    """Outbid's code failed in an isolated entrant's process. Either of them may be the cause."""


class IllegalMoveError(Exception):
    """An agent's answer breaks the rules."""

    def __init__(self, message: str, function: object) -> None:
        code = getattr(getattr(function, "func", function), "__code__", None)
        place = at_line(code.co_filename, code.co_firstlineno) if code else ""
        super().__init__(place + message)


def fault_from(entrant: str, error: BaseException, loading: bool = False) -> FaultError:
    """The fault that an exception from an entrant's code amounts to, with its file and line."""
    kind: Kind = "import" if loading else "exception"
    lines = traceback.format_exception_only(error)
    message = " ".join(next((line for line in lines if not line.startswith(" ")), "").split())
    if isinstance(error, IllegalMoveError):
        return FaultError(Fault(entrant, "illegal", storable(str(error))))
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


def trace_stacks(trace: Path) -> None:
    """Have this process write its stack to a file if it crashes, or when it is asked to."""
    file = trace.open("a")
    faulthandler.enable(file, all_threads=False)
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, file, all_threads=False)


def traced_place(trace: Path | None) -> str:
    """The deepest line of an entrant's code in such a file, which is then emptied."""
    if trace is None:
        return ""
    stack = trace.read_text("ascii", errors="replace")
    trace.write_text("")
    libraries = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
    for file, line in re.findall(r'File "(.*)", line (\d+)', stack):
        in_library = "site-packages" in file or any(map(Path(file).is_relative_to, libraries))
        if not in_library and not file.startswith("<"):
            name = Path(file).name.encode().decode("unicode_escape", errors="replace")
            return at_line(name, line)
    return ""


def death(status: int | None, trace: Path | None) -> tuple[Kind, str]:
    """What to say of an entrant whose process ended with an exit status."""
    if status is None or 0 <= status < 256:
        return "exit", f"it ended its process, with status {status}"
    cause = signal.strsignal(-status) if status < 0 else f"status {status:#x}"
    return "crash", f"{traced_place(trace)}it crashed its process ({cause})"
