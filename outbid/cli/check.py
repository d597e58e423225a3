"""`outbid check`."""

from typing import Annotated

import typer

from .options import MoveTimeout, TrustSubmissions


def check(
    path: Annotated[
        str,
        typer.Argument(
            metavar="PATH", help="A file, file.py:Class, or a folder or .zip of agents."
        ),
    ],
    game: Annotated[
        str | None,
        typer.Option(
            metavar="FILE or PRESET",
            help="Use this tournament's game.  [default: the auction for a bid function, "
            "a small network for a route or drive function, and both for a class]",
        ),
    ] = None,
    move_timeout: MoveTimeout = None,
    trust_submissions: TrustSubmissions = False,
) -> None:
    """Try agents against the built-ins, and explain their faults. Exits with 1 if there are any."""
    from ..checking import check_each

    passed = []
    for findings in check_each(path, game, move_timeout, trust_submissions):
        print(findings, flush=True)
        passed.append(findings.ok)
    if len(passed) > 1:
        print(f"\n{sum(passed):,} of {len(passed):,} agents passed.")
    raise typer.Exit(0 if all(passed) else 1)
