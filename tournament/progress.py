"""The progress bar, on stderr."""

import contextlib
from collections.abc import Iterator

import rich.console
import rich.progress

from ..core.status import printing_status
from ..scenarios.compiled import is_compiled
from .scheduler import Progress


@contextlib.contextmanager
def progress_bar(shown: bool) -> Iterator[Progress]:
    if not shown:
        yield lambda done, total: None
        return
    console = rich.console.Console(stderr=True)
    if not is_compiled():
        console.print("Compiling the engine. Only the first run needs this.")
    with rich.progress.Progress(
        rich.progress.TextColumn("Matches"),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task("", total=None)
        with printing_status(lambda line: console.print(line, highlight=False)):
            yield lambda done, total: bar.update(task, completed=done, total=total)
