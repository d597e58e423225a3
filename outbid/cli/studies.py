"""What `outbid evolve`, `sweep` and `fingerprint` share."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .report import Picture

if TYPE_CHECKING:
    from ..leaderboards.study import Study

Charts = Annotated[Picture, typer.Option(case_sensitive=False, help="The format of the charts.")]
Rounds = Annotated[int | None, typer.Option(metavar="N", help="Rounds in each match.")]
Repetitions = Annotated[int | None, typer.Option(metavar="N", help="How often each line-up meets.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The random seed.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Matches at once.  [default: one per core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's cluster.")
]


def given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        sys.exit("Stopped. Finished matches are kept, and the same command carries on.")


def present(study: "Study", out: Path, charts: Picture, played: int | None = None) -> None:
    import rich.console

    study.write(out, charts)
    rich.console.Console().print(study)
    news = "" if played is None else f"Played {played:,} new matches. "
    print(f"{news}The files are in {out}", file=sys.stderr)
