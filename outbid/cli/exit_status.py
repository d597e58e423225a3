"""How the commands that play or study a tournament end."""

import contextlib
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .options import Picture

if TYPE_CHECKING:
    from ..leaderboards.study import Study


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    from ..agents import RunStoppedError
    from ..core.errors import printable

    kept = "Finished matches are kept, and the same command carries on."
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(f"Stopped. {kept}")
    except RunStoppedError as error:
        sys.exit(f"Stopped. {printable(error)}. {kept}")
    except (OSError, sqlite3.OperationalError) as error:
        raise OSError(f"{error}. {kept}") from error


def played(count: int) -> str:
    return f"Played {count:,} new match{'es' * (count != 1)}."


def present(study: "Study", out: Path, charts: Picture, count: int | None = None) -> None:
    import rich.console

    try:
        study.write(out, charts)
    finally:
        rich.console.Console().print(study)
    news = "" if count is None else f"{played(count)} "
    print(f"{news}The files are in {out}", file=sys.stderr)
