"""An entrant's failure, as distinct from a failure of Outbid's own."""

import traceback
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["import", "exception", "illegal", "timeout", "exit", "crash", "input", "memory"]

_LONGEST = 1_000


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


class IllegalMoveError(Exception):
    """An agent's answer breaks the rules."""


def fault_from(entrant: str, error: BaseException, loading: bool = False) -> FaultError:
    """The fault that an exception from an entrant's code amounts to, with its file and line."""
    kind: Kind = "import" if loading else "exception"
    message = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, IllegalMoveError):
        kind, message = "illegal", str(error)
    elif isinstance(error, SystemExit):
        kind, message = "exit", f"it ended the program with {message}"
    elif isinstance(error, MemoryError):
        kind, message = "memory", "it ran out of memory"
    elif isinstance(error, EOFError) and "reading a line" in message:
        kind, message = "input", "it waited for input, and an agent has no keyboard"
    fault = FaultError(Fault(entrant, kind, f"{_place(error)}{message}"[:_LONGEST]))
    fault.__cause__ = error
    return fault


def _place(error: BaseException) -> str:
    """The deepest line of the entrant's own code: that in the folder of its first frame."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{Path(error.filename).name}, line {error.lineno}: "
    frames = [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith("<frozen")
        and not str(frame.f_globals.get("__name__")).startswith("outbid.")
    ]
    own = [
        (file, line)
        for file, line in frames
        if file == frames[0][0]
        or (file.is_relative_to(frames[0][0].parent) and "site-packages" not in file.parts)
    ]
    return f"{own[-1][0].name}, line {own[-1][1]}: " if own else ""
