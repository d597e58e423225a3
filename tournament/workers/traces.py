"""Where an agent was when its process crashed or hung, from the stack that the process wrote."""

import faulthandler
import re
import signal
from pathlib import Path

from ...agents.faults import Kind, at_line
from ...agents.plugins.installed import is_installed

_FILE = "trace"
_LONGEST = 100_000


def trace_stacks(folder: Path) -> None:
    """Have this process write its stack to a file if it crashes, or when it is asked to."""
    file = (folder / _FILE).open("a")
    faulthandler.enable(file, all_threads=False)
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, file, all_threads=False)


def traced_place(folder: Path) -> str:
    """The deepest line of an entrant's code in the stack that a process left in its folder."""
    try:
        with (folder / _FILE).open(encoding="ascii", errors="replace") as trace:
            stack = trace.read(_LONGEST)
    except OSError:
        return ""
    for file, line in re.findall(r'File "([^"\n]{1,500})", line (\d{1,9})', stack):
        if not is_installed(file) and not file.startswith("<"):
            name = Path(file).name.encode().decode("unicode_escape", errors="replace")
            return at_line(name.encode(errors="replace").decode(), line)
    return ""


def death(status: int | None, folder: Path) -> tuple[Kind, str]:
    """What to say of an entrant whose process ended with an exit status."""
    if status is not None and 0 <= status < 256:
        return "exit", f"it ended its process, with status {status}"
    if status is None:
        return "crash", "its process was lost"
    cause = signal.strsignal(-status) if status < 0 else f"status {status:#x}"
    return "crash", f"{traced_place(folder)}it crashed its process ({cause})"
