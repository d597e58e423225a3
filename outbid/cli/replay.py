"""`outbid replay`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from .options import Run, TrustSubmissions


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's output folder.")],
    entrants: Annotated[list[str], typer.Argument(metavar="A B", help="The match's entrants.")],
    repetition: Annotated[int, typer.Option(metavar="N", help="Which one, from 0.")] = 0,
    rounds: Annotated[
        str, typer.Option(metavar="FIRST-LAST", help="The rounds to show: 7, 90-100 or all.")
    ] = "1-20",
    run: Run = None,
    trust_submissions: TrustSubmissions = False,
) -> None:
    """Show a stored match, bid by bid. One that was not recorded is played again."""
    import outbid

    from ..core.errors import printable

    results = outbid.Results(folder, run)
    length = results.setup.options["rounds"]
    span = re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", rounds.lower().replace("all", f"1-{length}"))
    if not span:
        raise outbid.InputError(f"--rounds takes 7, 90-100 or all, not {rounds!r}")
    shown = range(int(span[1]), int(span[2] or span[1]) + 1)
    story = outbid.replay(
        results, *entrants, repetition=repetition, rounds=shown, trust_submissions=trust_submissions
    )
    for played, lines in story.items():
        print(f"Round {played:,} of {length:,}", *map(printable, lines), sep="\n  ")
